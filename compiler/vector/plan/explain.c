/* Writes the plan for `softcl compile --explain` and SOFTCL_DUMP. docs/debugging.md describes the text. */
#include "compiler/vector/plan/plan.h"

#include "compiler/ir/inspect.h"

#include <string.h>

static const char *const term_names[SCL_COST_TERMS] = {
    [SCL_COST_WORK] = "work",     [SCL_COST_STALLS] = "stalls", [SCL_COST_IDLE] = "idle",
    [SCL_COST_SPILLS] = "spills", [SCL_COST_MEMORY] = "memory", [SCL_COST_CODE] = "code",
};

/* As SOFTCL_GANG takes it. */
static const char *gang_name(struct scl_unit *unit, struct scl_gang gang)
{
    const char *word = SCL_LAYOUT_WORDS;
    for (unsigned i = 0; i < gang.layout; i++)
        word += strcspn(word, "|") + 1;
    return scl_unit_format(unit, "%ux%u,%.*s", gang.lanes, gang.interleave, (int)strcspn(word, "|"), word);
}

/* The term in which `rival` loses most. */
static const char *deciding_term(const struct scl_cost *best, const struct scl_cost *rival)
{
    unsigned worst = 0;
    for (unsigned term = 1; term < SCL_COST_TERMS; term++)
        if (rival->terms[term] - best->terms[term] > rival->terms[worst] - best->terms[worst])
            worst = term;
    return term_names[worst];
}

static void explain_ranking(struct scl_unit *unit, FILE *out, const char *title, const struct scl_ranking *ranking)
{
    const struct scl_candidate *best = ranking->candidates;
    if (!ranking->count || !best->is_priced)
        return;
    fprintf(out, "  %-13s %8s", title, "cost");
    for (unsigned term = 0; term < SCL_COST_TERMS; term++)
        fprintf(out, " %8s", term_names[term]);
    fputs("\n", out);
    for (const struct scl_candidate *candidate = best; candidate < best + ranking->count; candidate++) {
        fprintf(out, "    %-11s", gang_name(unit, candidate->gang));
        if (candidate->ruled_out) {
            fprintf(out, " ruled out: %s\n", candidate->ruled_out);
            continue;
        }
        fprintf(out, " %8.4g", candidate->cost.total);
        for (unsigned term = 0; term < SCL_COST_TERMS; term++)
            fprintf(out, " %8.4g", candidate->cost.terms[term]);
        if (candidate == best)
            fputs("  cheapest\n", out);
        else if (candidate->cost.total > best->cost.total)
            fprintf(out, "  loses on %s\n", deciding_term(&best->cost, &candidate->cost));
        else
            fputs("  no cheaper\n", out);
    }
}

static const char *way_name(struct scl_unit *unit, struct scl_access_way way, bool is_load)
{
    static const char *const forms[] = {
        [SCL_ACCESS_CONSECUTIVE] = "consecutive", [SCL_ACCESS_STRIDED] = "strided",
        [SCL_ACCESS_REVERSED] = "reversed",       [SCL_ACCESS_BROADCAST] = "broadcast",
        [SCL_ACCESS_GATHER] = "gathered",         [SCL_ACCESS_PER_LANE] = "lane by lane",
    };
    const char *form = way.form == SCL_ACCESS_GATHER && !is_load ? "scattered" : forms[way.form];
    if (way.window_vectors)
        form = scl_unit_format(unit, "through a window or %s", form);
    return way.word_bytes ? scl_unit_format(unit, "%s as %u-byte words", form, way.word_bytes) : form;
}

/* NULL for an instruction that is no access, or that moves with another. */
static const char *describe_access(const struct scl_body *body, LLVMValueRef instruction)
{
    struct scl_unit *unit = body->analysis.unit;
    const struct scl_access_plan *plan = scl_map_get(&body->accesses, instruction);
    if (!plan || instruction != plan->group.members[plan->group.leader])
        return NULL;
    bool is_load = LLVMIsALoadInst(instruction);
    const char *text = is_load ? "load" : "store";
    if (plan->group.span > 1)
        text = scl_unit_format(unit, "%s of %u fields", text, plan->group.span);
    text = scl_unit_format(unit, "%s: %s", text, way_name(unit, plan->way, is_load));
    if (plan->tries_even_spacing)
        text = scl_unit_format(unit, "%s, or at fixed distances", text);
    if (plan->is_guarded || plan->needs_all_lanes)
        text = scl_unit_format(
            unit, "%s if %s%s%s%s, else %s%s", text, plan->is_guarded ? "its guard passes" : "",
            plan->is_guarded && plan->needs_all_lanes ? " and " : "",
            plan->needs_all_lanes ? "all lanes are active" : "", plan->loads_in_page ? " or it lies in one page" : "",
            plan->tries_two_pieces ? "in two pieces or " : "", way_name(unit, plan->fallback, is_load));
    return scl_map_get(&body->prefetches, instruction) ? scl_unit_format(unit, "%s, with a prefetch", text) : text;
}

/* Unrolling repeats an access, so those with the same form are counted on one line. */
static void explain_accesses(FILE *out, const struct scl_body *body)
{
    struct tally {
        const char *text;
        unsigned count;
    } *tallies = SCL_NEW(body->analysis.unit, struct tally, body->accesses.count + 1);
    SCL_EACH_INSTRUCTION (instruction, body->lowering->item) {
        const char *text = describe_access(body, instruction);
        if (!text)
            continue;
        struct tally *tally = tallies;
        while (tally->text && strcmp(tally->text, text) != 0)
            tally++;
        *tally = (struct tally){text, tally->count + 1};
    }
    for (const struct tally *tally = tallies; tally->text; tally++)
        fprintf(out, "  %u x %s\n", tally->count, tally->text);
}

void scl_plan_explain(const struct scl_lowering *lowering, FILE *out)
{
    const struct scl_plan *plan = lowering->plan;
    fprintf(out, "  plan: %s, because %s\n", gang_name(lowering->unit, lowering->gang),
            plan->constraint ? plan->constraint : "it costs least");
    explain_ranking(lowering->unit, out, "long vectors", &plan->long_vectors);
    explain_ranking(lowering->unit, out, "gang", &plan->gangs);
    if (plan->unrolled_loops)
        fprintf(out, "  %u x loop: unrolled, so that each lane moves a run of its row\n", plan->unrolled_loops);
    if (plan->serial_loops)
        fprintf(out, "  %u x loop: runs for one lane after another\n", plan->serial_loops);
    if (plan->sliced_loops)
        fprintf(out, "  %u x loop: what need not keep its order runs for several trips at once\n", plan->sliced_loops);
    if (plan->body)
        explain_accesses(out, plan->whole_body ? plan->whole_body : plan->body);
    if (plan->whole_body)
        fputs("  a second copy, with masks, runs the gangs that have inactive lanes from the start\n", out);
}
