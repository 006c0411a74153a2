/* Tests for what works here only because all memory is alike, and images are read in software: a pointer of the wrong
 * address space, an atomic operation on private memory, and a function or a sampler that does not suit the image.
 * compiler/check/restrict.c is its other part. */
#include "compiler/check/probe.h"

#include "abi/image.h"

#include <stddef.h>
#include <string.h>

/* Constant memory counts as global, where a device is free to keep it. */
static enum scl_space memory_of(enum scl_space space)
{
    return space == SCL_SPACE_CONSTANT ? SCL_SPACE_GLOBAL : space;
}

static bool is_cast(LLVMValueRef pointer)
{
    while (!LLVMIsAAddrSpaceCastInst(pointer) && scl_bounds_source(pointer))
        pointer = scl_bounds_source(pointer);
    return LLVMIsACastInst(pointer);
}

/* A bit for each memory that the pointer may lead to. Clang itself keeps the address of a virtual table as a private
 * pointer, so one of those that was loaded is taken at its word. */
static unsigned possible_memories(struct scl_instrumenter *checker, const struct scl_probed_access *access)
{
    struct scl_values numbers = scl_check_possible_objects(checker, access->bounds.object);
    unsigned memories = 0;
    for (unsigned i = 0; i < numbers.count; i++) {
        int64_t index;
        if (scl_inspect_constant(numbers.items[i], &index))
            memories |= 1U << memory_of(scl_inspect_space(checker->finder.objects.items[index]));
        else if (scl_inspect_space(access->pointer) != SCL_SPACE_PRIVATE || is_cast(access->pointer))
            memories |= 1U << SCL_SPACE_PRIVATE | 1U << SCL_SPACE_LOCAL | 1U << SCL_SPACE_GLOBAL;
    }
    return memories;
}

static LLVMValueRef lies_in_range(struct scl_instrumenter *checker, LLVMValueRef pointer, size_t start_at,
                                  size_t bytes_at)
{
    LLVMValueRef worker = scl_check_word(checker, LLVMGetParam(checker->lowering->item, SCL_ITEM_WORKER));
    LLVMValueRef offset =
        LLVMBuildSub(checker->builder, scl_check_word(checker, pointer), scl_check_get(checker, worker, start_at), "");
    return LLVMBuildICmp(checker->builder, LLVMIntULT, offset, scl_check_get(checker, worker, bytes_at), "");
}

static LLVMValueRef lies_in(struct scl_instrumenter *checker, LLVMValueRef pointer, enum scl_space memory)
{
    LLVMBuilderRef builder = checker->builder;
    if (memory == SCL_SPACE_LOCAL)
        return lies_in_range(checker, pointer, offsetof(struct scl_worker, local_arena),
                             offsetof(struct scl_worker, local_bytes));
    if (memory == SCL_SPACE_PRIVATE)
        return LLVMBuildOr(builder,
                           lies_in_range(checker, pointer, offsetof(struct scl_worker, stack.start),
                                         offsetof(struct scl_worker, stack.bytes)),
                           lies_in_range(checker, pointer, offsetof(struct scl_worker, private_arena),
                                         offsetof(struct scl_worker, private_bytes)),
                           "");
    LLVMValueRef is_local = lies_in(checker, pointer, SCL_SPACE_LOCAL);
    return LLVMBuildNot(builder, LLVMBuildOr(builder, is_local, lies_in(checker, pointer, SCL_SPACE_PRIVATE), ""), "");
}

static void check_access(struct scl_instrumenter *checker, const struct scl_probed_access *access)
{
    static const char *const pointers[] = {[SCL_SPACE_PRIVATE] = "through a private pointer to",
                                           [SCL_SPACE_GLOBAL] = "through a global pointer to",
                                           [SCL_SPACE_CONSTANT] = "through a constant pointer to",
                                           [SCL_SPACE_LOCAL] = "through a local pointer to"};
    enum scl_space space = scl_inspect_space(access->pointer), memory = memory_of(space);
    unsigned memories = possible_memories(checker, access);
    scl_check_restricted_access(checker, access);
    if (space != SCL_SPACE_GENERIC && memories & ~(1U << memory))
        scl_probe_report_access_if(checker, SCL_BUG_ACCESS, access, access->bounds,
                                   LLVMBuildNot(checker->builder, lies_in(checker, access->pointer, memory), ""),
                                   pointers[space]);
    else if (access->site.flags & SCL_SITE_ATOMIC && memories & 1U << SCL_SPACE_PRIVATE)
        scl_probe_report_access_if(checker, SCL_BUG_ACCESS, access, access->bounds,
                                   lies_in(checker, access->pointer, SCL_SPACE_PRIVATE), "on the private memory of");
}

/* Whether the field at `mask` is in a set of values, which has a bit for each. */
static LLVMValueRef is_among(struct scl_instrumenter *checker, LLVMValueRef word, uint64_t mask, uint64_t set)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef field = LLVMBuildAnd(unit->builder, word, scl_emit_i64(unit, (int64_t)mask), "");
    LLVMValueRef bit = LLVMBuildLShr(unit->builder, scl_emit_i64(unit, (int64_t)set), field, "");
    return LLVMBuildTrunc(unit->builder, bit, scl_emit_int_type(unit, 1), "");
}

/* `suffix` ends the function's name. */
static void check_format(struct scl_instrumenter *checker, LLVMValueRef call, const char *name, const char *suffix)
{
    struct scl_unit *unit = checker->unit;
    uint64_t signed_integers = 1U << SCL_ENCODING_INT, unsigned_integers = 1U << SCL_ENCODING_UINT;
    uint64_t suited = *suffix == 'i'   ? signed_integers
                      : *suffix == 'u' ? unsigned_integers
                                       : ~(signed_integers | unsigned_integers);
    const char *wanted = *suffix == 'i'   ? "signed integers"
                         : *suffix == 'u' ? "unsigned integers"
                                          : "normalised or real";
    LLVMValueRef address =
        scl_emit_offset(unit, LLVMGetOperand(call, 0), scl_emit_i64(unit, offsetof(struct scl_image_view, format)));
    LLVMValueRef format = scl_check_word(checker, scl_emit_load(unit, scl_emit_int_type(unit, 32), address, 4));
    LLVMValueRef is_wrong = is_among(
        checker, LLVMBuildLShr(unit->builder, format, scl_emit_i64(unit, SCL_FORMAT_ENCODING), ""), 7, ~suited);
    scl_probe_report_if(checker, SCL_BUG_ACCESS, call, is_wrong,
                        scl_unit_format(unit, "%s is given an image whose channels are not %s", name, wanted));
}

/* Returns NULL if a read with these bits of a sampler is defined. */
static const char *objection_to(unsigned sampler, bool has_integer_coordinates, bool reads_integers)
{
    unsigned addressing = sampler & SCL_SAMPLER_ADDRESSING;
    if (has_integer_coordinates && sampler & (SCL_SAMPLER_NORMALIZED | SCL_SAMPLER_LINEAR))
        return "integer coordinates, and a sampler that is linear or normalised";
    if (reads_integers && sampler & SCL_SAMPLER_LINEAR)
        return "a linear sampler";
    if (!(sampler & SCL_SAMPLER_NORMALIZED) && (addressing == SCL_SAMPLER_REPEAT || addressing == SCL_SAMPLER_MIRROR))
        return "a sampler that repeats, and is not normalised";
    return NULL;
}

static void check_sampler(struct scl_instrumenter *checker, LLVMValueRef call,
                          const struct scl_checked_builtin *builtin, bool reads_integers)
{
    enum { SAMPLER_COUNT = 64 };
    bool has_integers = scl_scalar_is_integer(builtin->signature.parameters[2].scalar);
    LLVMValueRef sampler = scl_check_word(checker, LLVMGetOperand(call, 1));
    uint64_t tested = 0;
    for (unsigned first = 0; first < SAMPLER_COUNT; first++) {
        const char *objection = objection_to(first, has_integers, reads_integers);
        if (!objection || tested >> first & 1)
            continue;
        uint64_t alike = 0;
        for (unsigned other = first; other < SAMPLER_COUNT; other++)
            alike |= (uint64_t)(objection_to(other, has_integers, reads_integers) == objection) << other;
        tested |= alike;
        scl_probe_report_if(checker, SCL_BUG_ACCESS, call, is_among(checker, sampler, SAMPLER_COUNT - 1, alike),
                            scl_unit_format(checker->unit, "%s is given %s", builtin->name, objection));
    }
}

static void check_instruction(struct scl_instrumenter *checker, LLVMValueRef call,
                              const struct scl_checked_builtin *builtin)
{
    if (scl_primitive_is(call, SCL_PRIMITIVE_MARK_ENTER) || scl_primitive_is(call, SCL_PRIMITIVE_MARK_LEAVE))
        scl_check_call_boundary(checker, call);
    const char *suffix = builtin && builtin->treatment == SCL_TREAT_IMAGE ? strstr(builtin->name, "_image") : NULL;
    if (!suffix)
        return;
    suffix += strlen("_image");
    check_format(checker, call, builtin->name, suffix);
    if (builtin->signature.parameters[1].scalar == SCL_SCALAR_NAMED)
        check_sampler(checker, call, builtin, *suffix == 'i' || *suffix == 'u');
}

const struct scl_probe scl_probe_ACCESS = {
    .prepare = scl_check_mark_parameters, .instruction = check_instruction, .access = check_access};
