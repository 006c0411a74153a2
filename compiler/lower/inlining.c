/* Marks the functions that are inlined into the item function.
 *
 * A function that synchronises, polls or names a local variable is always inlined, since only the item function can do
 * that. So is one with a single call. Any other is inlined until the code would outgrow a budget; then the largest stay
 * calls. So does one that the program marks `noinline`, unless it is hardly longer than a call.
 *
 * Requires: no recursion.
 * Ensures: each function is marked `alwaysinline` or `noinline`.
 */
#include "compiler/lower/lower.h"

#include "abi/limits.h"
#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/flatten.h"
#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/waiting.h"

#include <sys/param.h>

/* In instructions. Code generation takes roughly a second for each 20,000 that are widened. */
enum {
    ALWAYS_WORTH_IT = 32,
    BUDGET = 60000,          /* For all the code, in the optimised tier. */
    BASELINE_GROWTH = 10000, /* What inlining may add in any tier, however large the program. */
};

struct note {
    uint64_t size; /* With its inlined callees. */
    unsigned call_count;
    bool needs_item, inlined;
};

struct graph {
    struct scl_unit *unit;
    struct scl_map notes;
    struct scl_values bottom_up;
    bool inlines_all; /* Bounds travel beside their pointers only within one function. */
    bool callees_can_ask;
};

static struct note *visit(struct graph *graph, LLVMValueRef function)
{
    struct note *note = scl_map_get(&graph->notes, function);
    if (note)
        return note;
    note = SCL_NEW(graph->unit, struct note, 1);
    note->needs_item = graph->inlines_all;
    scl_map_set(graph->unit, &graph->notes, function, note);
    SCL_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef callee = scl_inspect_callee(instruction);
        if (callee && !LLVMIsDeclaration(callee)) {
            struct note *inner = visit(graph, callee);
            inner->call_count++;
            note->needs_item |= inner->needs_item;
        }
        if (scl_primitive_has(instruction, SCL_TRAIT_NEEDS_ITEM))
            note->needs_item |= !graph->callees_can_ask || !scl_lower_is_query(instruction);
        note->needs_item |= scl_waiting_poll(instruction) != SCL_POLL_NONE;
        for (int i = 0; i < LLVMGetNumOperands(instruction); i++) {
            LLVMValueRef global = LLVMIsAGlobalVariable(LLVMGetOperand(instruction, (unsigned)i));
            note->needs_item |= global && scl_inspect_space(global) == SCL_SPACE_LOCAL;
        }
    }
    scl_values_add(graph->unit, &graph->bottom_up, function);
    return note;
}

static bool is_noinline(LLVMValueRef function)
{
    return LLVMGetStringAttributeAtIndex(function, SCL_ON_FUNCTION, SCL_NOINLINE_WISH, sizeof SCL_NOINLINE_WISH - 1);
}

/* Inlines what is no larger than `limit`, and returns the size of all the code that results. */
static uint64_t plan(struct graph *graph, uint64_t limit)
{
    uint64_t total = 0;
    for (unsigned i = 0; i < graph->bottom_up.count; i++) {
        LLVMValueRef function = graph->bottom_up.items[i];
        struct note *note = scl_map_get(&graph->notes, function);
        note->size = 0;
        SCL_EACH_INSTRUCTION (instruction, function) {
            LLVMValueRef callee = scl_inspect_callee(instruction);
            const struct note *inner = callee ? scl_map_get(&graph->notes, callee) : NULL;
            note->size += inner && inner->inlined ? inner->size : 1;
        }
        note->size = note->size < UINT32_MAX ? note->size : UINT32_MAX;
        bool is_small = note->size <= (is_noinline(function) ? ALWAYS_WORTH_IT : limit);
        note->inlined = note->call_count && (note->needs_item || note->call_count == 1 || is_small);
        total += note->inlined ? 0 : note->size;
    }
    return total;
}

static bool fits(struct scl_lowering *lowering, uint64_t size)
{
    return size <= SCL_MOST_INLINED_INSTRUCTIONS ||
           scl_unit_error(lowering->unit, "kernel %s grows to %llu instructions; the limit is %d",
                          lowering->generation->kernel, (unsigned long long)size, SCL_MOST_INLINED_INSTRUCTIONS);
}

/* Returns the size of the code. */
static uint64_t plan_within_budget(struct graph *graph, bool is_optimised)
{
    uint64_t limit = BUDGET, size = plan(graph, limit);
    if (size <= BASELINE_GROWTH)
        return size;
    uint64_t budget = MAX(plan(graph, ALWAYS_WORTH_IT) + BASELINE_GROWTH, is_optimised ? BUDGET : 0);
    while ((size = plan(graph, limit)) > budget && limit > ALWAYS_WORTH_IT)
        limit /= 2;
    return size;
}

struct scl_map scl_lower_choose_calls(struct scl_lowering *lowering, uint64_t most_instructions)
{
    struct graph whole = {.unit = lowering->unit, .inlines_all = true},
                 graph = {.unit = lowering->unit, .callees_can_ask = true};
    struct scl_map calls = {0};
    visit(&whole, lowering->item);
    if (plan(&whole, BUDGET) <= most_instructions)
        return calls;
    visit(&graph, lowering->item);
    plan_within_budget(&graph, false);
    for (unsigned i = 0; i < graph.bottom_up.count; i++)
        if (!((const struct note *)scl_map_get(&graph.notes, graph.bottom_up.items[i]))->inlined)
            scl_map_set(lowering->unit, &calls, graph.bottom_up.items[i], graph.bottom_up.items[i]);
    return calls;
}

bool scl_lower_choose_inlining(struct scl_lowering *lowering)
{
    uint32_t flags = lowering->variant->flags;
    struct graph graph = {.unit = lowering->unit,
                          .inlines_all = flags & SCL_VARIANT_CONFINED,
                          .callees_can_ask = !(flags & SCL_VARIANT_DEBUG)};
    for (unsigned i = 0; i < lowering->locals.count; i++)
        scl_ir_expand_constant_users(lowering->locals.items[i]);
    visit(&graph, lowering->item);

    if (!fits(lowering, plan_within_budget(&graph, flags & SCL_VARIANT_OPTIMISED)))
        return false;

    for (unsigned i = 0; i < graph.bottom_up.count; i++) {
        LLVMValueRef function = graph.bottom_up.items[i];
        const struct note *note = scl_map_get(&graph.notes, function);
        if (function != lowering->item && !scl_attribute_get(function, SCL_ON_FUNCTION, "alwaysinline"))
            scl_attribute_add(graph.unit, function, SCL_ON_FUNCTION, note->inlined ? "alwaysinline" : "noinline", 0);
    }
    scl_flatten_deep_calls(lowering->unit);
    return true;
}
