/* Tests that an access stays in the inner array that its pointer came from: see compiler/check/arrays.c. The runtime's
 * detector finds those that leave the whole object. */
#include "compiler/check/probe.h"

/* An extent is a struct scl_bounds without its object. This one is not worked out yet. */
static struct scl_bounds pending;

static void follow(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    struct scl_values reached = {0};
    scl_values_add(checker->unit, &reached, mark);
    while (reached.count) {
        LLVMValueRef pointer = reached.items[--reached.count];
        if (scl_map_get(&checker->inner_arrays, pointer))
            continue;
        scl_map_set(checker->unit, &checker->inner_arrays, pointer, &pending);
        SCL_EACH_USE (use, pointer) {
            LLVMValueRef user = LLVMGetUser(use);
            if (scl_bounds_source(user) == pointer || LLVMIsAPHINode(user) || LLVMIsASelectInst(user))
                scl_values_add(checker->unit, &reached, user);
        }
    }
}

static void begin(struct scl_instrumenter *checker)
{
    struct scl_values marks = scl_primitive_calls(checker->unit, SCL_PRIMITIVE_MARK_ARRAY);
    for (unsigned i = 0; i < marks.count; i++)
        follow(checker, marks.items[i]);
}

static struct scl_bounds extent_of(struct scl_instrumenter *checker, LLVMValueRef pointer);

static struct scl_bounds keep(struct scl_instrumenter *checker, LLVMValueRef pointer, struct scl_bounds extent)
{
    struct scl_bounds *kept = SCL_NEW(checker->unit, struct scl_bounds, 1);
    scl_map_set(checker->unit, &checker->inner_arrays, pointer, kept);
    return *kept = extent;
}

static struct scl_bounds choose(LLVMBuilderRef builder, LLVMValueRef condition, struct scl_bounds a,
                                struct scl_bounds b)
{
    return (struct scl_bounds){LLVMBuildSelect(builder, condition, a.start, b.start, ""),
                               .bytes = LLVMBuildSelect(builder, condition, a.bytes, b.bytes, "")};
}

/* An array that lies outside the one around it is the bug, so that one's extent stays. */
static struct scl_bounds of_mark(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    LLVMValueRef array = LLVMGetOperand(mark, 0);
    struct scl_bounds outer = extent_of(checker, array);
    LLVMPositionBuilderBefore(checker->builder, mark);
    struct scl_bounds inner = {scl_check_word(checker, array), .bytes = LLVMGetOperand(mark, 1)};
    if (!scl_map_get(&checker->inner_arrays, array))
        return inner;
    return choose(checker->builder, scl_bounds_contain(checker->unit, outer, array, inner.bytes), inner, outer);
}

static struct scl_bounds of_phi(struct scl_instrumenter *checker, LLVMValueRef phi)
{
    LLVMPositionBuilderBefore(checker->builder, phi);
    struct scl_bounds merged = {.start = LLVMBuildPhi(checker->builder, checker->word, "")};
    merged.bytes = LLVMBuildPhi(checker->builder, checker->word, "");
    keep(checker, phi, merged);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++)
        scl_bounds_add_incoming(merged, extent_of(checker, LLVMGetIncomingValue(phi, i)), LLVMGetIncomingBlock(phi, i));
    return merged;
}

static struct scl_bounds extent_of(struct scl_instrumenter *checker, LLVMValueRef pointer)
{
    const struct scl_bounds *known = scl_map_get(&checker->inner_arrays, pointer);
    if (!known)
        return (struct scl_bounds){LLVMConstNull(checker->word), .bytes = scl_emit_i64(checker->unit, INT64_MAX)};
    if (known != &pending)
        return *known;
    if (scl_primitive_is(pointer, SCL_PRIMITIVE_MARK_ARRAY))
        return keep(checker, pointer, of_mark(checker, pointer));
    if (LLVMIsAPHINode(pointer))
        return of_phi(checker, pointer);
    if (!LLVMIsASelectInst(pointer))
        return extent_of(checker, scl_bounds_source(pointer));
    struct scl_bounds a = extent_of(checker, LLVMGetOperand(pointer, 1));
    struct scl_bounds b = extent_of(checker, LLVMGetOperand(pointer, 2));
    LLVMPositionBuilderBefore(checker->builder, pointer);
    return keep(checker, pointer, choose(checker->builder, LLVMGetOperand(pointer, 0), a, b));
}

static void check_access(struct scl_instrumenter *checker, const struct scl_probed_access *access)
{
    if (!scl_map_get(&checker->inner_arrays, access->pointer))
        return;
    LLVMMetadataRef location = LLVMGetCurrentDebugLocation2(checker->builder);
    struct scl_bounds array = extent_of(checker, access->pointer);
    LLVMPositionBuilderBefore(checker->builder, access->instruction);
    LLVMSetCurrentDebugLocation2(checker->builder, location);
    LLVMValueRef is_inside = scl_bounds_contain(checker->unit, array, access->pointer, access->bytes);
    scl_probe_report_access_if(checker, SCL_BUG_BOUNDS, access, array, LLVMBuildNot(checker->builder, is_inside, ""),
                               "outside an inner array of");
}

const struct scl_probe scl_probe_BOUNDS = {.begin = begin, .access = check_access};
