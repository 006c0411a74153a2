/* Finds interleaved groups: the loads, and the stores, of a block that touch neighbouring elements: the components of a
 * float4, the fields of a struct. Loads move up to the first of their group, and stores down to the last. */
#include "compiler/vector/plan/body.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/address.h"
#include "compiler/ir/inspect.h"
#include "compiler/vector/analysis/objects.h"

#include <stdlib.h>

/* How many accesses ahead a member is looked for. */
enum { WINDOW = 96 };

struct access {
    LLVMValueRef instruction;
    bool is_plain;
    struct scl_address address;
    int64_t bytes;
    const struct access *next_in_ring; /* If not NULL, it is in a group, whose members these links go round. */
};

struct candidate {
    struct access *members[SCL_MAX_FIELDS];
    unsigned count;
    int64_t low_bytes, high_bytes; /* The least and the greatest offset. */
};

static bool is_unaliased(const struct scl_body *body, LLVMValueRef root)
{
    const struct scl_lowering *lowering = body->lowering;
    for (unsigned i = SCL_ITEM_ARGUMENTS; LLVMIsAArgument(root) && i < lowering->parameter_count; i++)
        if (LLVMGetParam(lowering->item, i) == root)
            return lowering->inputs[i - SCL_ITEM_ARGUMENTS].unaliased;
    return LLVMIsAAllocaInst(root);
}

/* Whether one work-item could tell if the two changed places. */
static bool conflict(const struct scl_body *body, const struct access *a, const struct access *b)
{
    if (!scl_ir_writes_memory(a->instruction) && !scl_ir_writes_memory(b->instruction))
        return false;
    if (!a->is_plain || !b->is_plain)
        return true;
    if (scl_address_same_base(&a->address, &b->address))
        return (uint32_t)(a->address.offset_bytes - b->address.offset_bytes) < b->bytes ||
               (uint32_t)(b->address.offset_bytes - a->address.offset_bytes) < a->bytes;
    enum scl_space spaces[] = {scl_inspect_space(a->address.root), scl_inspect_space(b->address.root)};
    if (spaces[0] != spaces[1] && spaces[0] != SCL_SPACE_GENERIC && spaces[1] != SCL_SPACE_GENERIC)
        return false;
    return a->address.root == b->address.root || !is_unaliased(body, a->address.root) ||
           !is_unaliased(body, b->address.root);
}

static bool can_be_grouped(const struct scl_body *body, const struct access *access)
{
    if (!access->is_plain || access->next_in_ring)
        return false;
    LLVMTypeRef type = scl_inspect_accessed_type(access->instruction);
    return scl_inspect_is_scalar(type) && LLVMGetTypeKind(type) != LLVMPointerTypeKind && access->bytes <= 8 &&
           (LLVMGetTypeKind(type) != LLVMIntegerTypeKind || LLVMGetIntTypeWidth(type) == 8 * access->bytes) &&
           scl_body_recipe(body, access->instruction) == SCL_RECIPE_ACCESS;
}

/* Whether `next` lies where the group could take it in. */
static bool fits(const struct scl_body *body, const struct candidate *candidate, const struct access *next)
{
    const struct access *first = candidate->members[0];
    int64_t offset = next->address.offset_bytes;
    if (!can_be_grouped(body, next) || next->bytes != first->bytes ||
        scl_inspect_opcode(next->instruction) != scl_inspect_opcode(first->instruction) ||
        !scl_address_same_base(&first->address, &next->address) || (offset - candidate->low_bytes) % next->bytes ||
        scl_body_copies(body, next->instruction) != scl_body_copies(body, first->instruction))
        return false;
    for (unsigned i = 0; i < candidate->count; i++)
        if (candidate->members[i]->address.offset_bytes == offset)
            return false;
    int64_t low = offset < candidate->low_bytes ? offset : candidate->low_bytes;
    int64_t high = offset > candidate->high_bytes ? offset : candidate->high_bytes;
    int64_t span = (high - low) / next->bytes + 1;
    int64_t stride = llabs(scl_analysis_shape(&body->analysis, scl_inspect_address(first->instruction)).stride);
    /* The lanes' runs must not overlap; a stencil's neighbours are better loaded one by one. */
    return span <= SCL_MAX_FIELDS && (!stride || span * next->bytes <= stride) &&
           span <= (LLVMIsALoadInst(next->instruction) ? 2 : 1) * (int64_t)(candidate->count + 1);
}

/* A store that has a group brings the earlier members down with it. */
static bool blocks_load(const struct scl_body *body, const struct access *passed, const struct access *load)
{
    const struct access *member = passed;
    do {
        if (member <= passed && conflict(body, member, load))
            return true;
        member = member->next_in_ring;
    } while (member && member != passed);
    return false;
}

static bool can_move(const struct scl_body *body, const struct candidate *candidate, const struct access *next)
{
    if (LLVMIsALoadInst(next->instruction)) {
        for (const struct access *passed = candidate->members[0]; passed < next; passed++)
            if (blocks_load(body, passed, next))
                return false;
        return true;
    }
    for (unsigned i = 0; i < candidate->count; i++)
        for (const struct access *passed = candidate->members[i] + 1; passed < next; passed++)
            if (conflict(body, passed, candidate->members[i]))
                return false;
    return true;
}

static void record(struct scl_body *body, const struct candidate *candidate)
{
    struct scl_access_plan *plan = SCL_NEW(body->analysis.unit, struct scl_access_plan, 1);
    struct scl_interleaved_group *group = &plan->group;
    int64_t bytes = candidate->members[0]->bytes;
    bool loads = LLVMIsALoadInst(candidate->members[0]->instruction);
    group->span = (unsigned)((candidate->high_bytes - candidate->low_bytes) / bytes + 1);
    /* LLVM 22's x86 back end can crash on the shuffles that transpose such a run of narrow elements. */
    if (bytes < 4 && group->span > 4 && __builtin_popcount(group->span) > 1)
        return;
    for (unsigned i = 0; i < candidate->count; i++) {
        struct access *member = candidate->members[i];
        unsigned position = (unsigned)((member->address.offset_bytes - candidate->low_bytes) / bytes);
        member->next_in_ring = candidate->members[(i + 1) % candidate->count];
        group->members[position] = member->instruction;
        if (i == 0 || !loads)
            group->leader = position;
        scl_map_set(body->analysis.unit, &body->accesses, member->instruction, plan);
    }
}

static struct access *list_accesses(struct scl_body *body, LLVMBasicBlockRef block, unsigned *count)
{
    bool are_small = body->lowering->variant->flags & SCL_VARIANT_SMALL_OBJECTS;
    struct scl_values found = {0};
    SCL_EACH_IN_BLOCK (instruction, block)
        if (scl_ir_reads_memory(instruction) || scl_ir_writes_memory(instruction))
            scl_values_add(body->analysis.unit, &found, instruction);
    struct access *accesses = SCL_NEW(body->analysis.unit, struct access, found.count);
    for (unsigned i = 0; i < found.count; i++) {
        LLVMValueRef instruction = accesses[i].instruction = found.items[i];
        accesses[i].is_plain = scl_inspect_is_plain_access(instruction);
        if (accesses[i].is_plain) {
            LLVMValueRef address = scl_inspect_address(instruction);
            bool may_wrap = are_small && !scl_objects_may_be_system_svm(body->lowering, address);
            accesses[i].address =
                (may_wrap ? scl_address_decompose_wrapping : scl_address_decompose)(body->analysis.unit, address);
            accesses[i].bytes = (int64_t)scl_inspect_bytes(body->analysis.unit, scl_inspect_accessed_type(instruction));
        }
    }
    *count = found.count;
    return accesses;
}

void scl_body_find_groups(struct scl_body *body, unsigned block)
{
    unsigned count;
    struct access *accesses = list_accesses(body, body->analysis.cfg.blocks[block].ref, &count);
    for (unsigned i = 0; i < count; i++) {
        if (!can_be_grouped(body, &accesses[i]))
            continue;
        int64_t offset = accesses[i].address.offset_bytes;
        struct candidate candidate = {{&accesses[i]}, 1, offset, offset};
        for (unsigned j = i + 1; j < count && j <= i + WINDOW; j++) {
            if (!fits(body, &candidate, &accesses[j]) || !can_move(body, &candidate, &accesses[j]))
                continue;
            candidate.members[candidate.count++] = &accesses[j];
            offset = accesses[j].address.offset_bytes;
            candidate.low_bytes = offset < candidate.low_bytes ? offset : candidate.low_bytes;
            candidate.high_bytes = offset > candidate.high_bytes ? offset : candidate.high_bytes;
        }
        if (candidate.count > 1)
            record(body, &candidate);
    }
}
