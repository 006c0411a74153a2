/* Tells the host of barriers, collectives, fences and atomic operations, with the flags, orders and scopes that their
 * bodies ignore. */
#include "compiler/check/probe.h"

#include "compiler/ir/attribute.h"

#include <string.h>

enum { ALL_FENCES = SCL_FENCE_LOCAL | SCL_FENCE_GLOBAL | SCL_FENCE_IMAGE };

static LLVMValueRef argument_or(struct scl_instrumenter *checker, LLVMValueRef call, unsigned index, int64_t otherwise)
{
    return index < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, index) : scl_emit_i32(checker->unit, otherwise);
}

static LLVMValueRef add_site(struct scl_instrumenter *checker, LLVMValueRef call, const char *name)
{
    return scl_check_site(checker, call, (struct scl_check_site){.what = name + strspn(name, "_")});
}

static LLVMValueRef fold_in_half(struct scl_instrumenter *checker, LLVMValueRef value)
{
    struct scl_unit *unit = checker->unit;
    value = scl_check_word(checker, value);
    LLVMValueRef mixed = LLVMBuildMul(unit->builder, value, scl_emit_i64(unit, 0x1e3779b97f4a7c15), "");
    return LLVMBuildLShr(unit->builder, mixed, scl_emit_i64(unit, SCL_AGREED_TRIPS_SHIFT), "");
}

LLVMValueRef scl_check_agreed(struct scl_instrumenter *checker, LLVMValueRef call, LLVMValueRef arguments)
{
    LLVMValueRef trips = LLVMBuildShl(checker->builder, fold_in_half(checker, scl_check_trips(checker, call)),
                                      scl_emit_i64(checker->unit, SCL_AGREED_TRIPS_SHIFT), "");
    return LLVMBuildOr(checker->builder, trips, fold_in_half(checker, arguments), "");
}

LLVMValueRef scl_check_active_lanes(struct scl_instrumenter *checker)
{
    LLVMValueRef yes = scl_emit_i32(checker->unit, 1);
    return scl_primitive_emit(checker->unit, SCL_PRIMITIVE_LANES_BALLOT, checker->word, &yes, 1);
}

/* Returns the lanes that are there. */
static LLVMValueRef check_sub_group(struct scl_instrumenter *checker, LLVMValueRef site, LLVMValueRef flags)
{
    LLVMValueRef lanes = scl_check_active_lanes(checker);
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_SUB_GROUP, site, lanes, flags);
    return lanes;
}

void scl_check_marked_sub_group(struct scl_instrumenter *checker, LLVMValueRef mark)
{
    check_sub_group(checker, add_site(checker, mark, scl_check_marked_name(checker->unit, mark)),
                    LLVMConstNull(checker->word));
    LLVMInstructionEraseFromParent(mark);
}

static void fence_all(struct scl_instrumenter *checker)
{
    struct scl_unit *unit = checker->unit;
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_FENCE, scl_emit_i32(unit, ALL_FENCES), scl_emit_i32(unit, SCL_MEMORY_BOTH),
                   scl_emit_i32(unit, SCL_SCOPE_DEVICE));
}

/* Nothing says where a built-in's own atomic operations are, so all of them count as being on one object. */
static void synchronise_unknown(struct scl_instrumenter *checker, LLVMValueRef call)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef zero = LLVMConstNull(checker->word), scope = scl_emit_i32(unit, SCL_SCOPE_DEVICE);
    fence_all(checker);
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_RELEASE, zero, scl_emit_i32(unit, SCL_MEMORY_RELAXED), scope,
                   scl_emit_i32(unit, SCL_ATOMIC_READS_TOO));
    LLVMPositionBuilderBefore(checker->builder, LLVMGetNextInstruction(call));
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_ACQUIRE, zero, scl_emit_i32(unit, SCL_MEMORY_ACQUIRE), scope,
                   scl_emit_i32(unit, SCL_ATOMIC_ORDERS_ALL));
    LLVMPositionBuilderBefore(checker->builder, call);
}

void scl_check_rendezvous(struct scl_instrumenter *checker, LLVMValueRef call,
                          const struct scl_checked_builtin *builtin)
{
    LLVMValueRef zero = LLVMConstNull(checker->word), agreed = zero;
    if (builtin->traits & SCL_CALL_NEEDS_SUB_GROUP)
        scl_probes_visit_collective(checker, call, builtin,
                                    check_sub_group(checker, add_site(checker, call, builtin->name), zero));
    if (builtin->traits & SCL_CALL_NEEDS_GROUP) {
        for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
            agreed = scl_check_digest(checker->unit, agreed, LLVMGetOperand(call, i));
        SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_CHECKED, add_site(checker, call, builtin->name),
                       scl_check_agreed(checker, call, agreed), zero, zero);
        scl_probes_visit_collective(checker, call, builtin, NULL);
    }
    if (builtin->traits & SCL_CALL_HAS_BARRIER)
        SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_CHECKED, add_site(checker, call, builtin->name), zero,
                       scl_emit_i32(checker->unit, ALL_FENCES), zero);
    if (builtin->traits & SCL_CALL_HAS_FENCE)
        synchronise_unknown(checker, call);
}

/* A list that cannot be read, or is unset, counts as naming every copy, so that none is then reported as never waited
 * for. */
static void check_wait(struct scl_instrumenter *checker, LLVMValueRef call, const char *name)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef count = scl_check_word(checker, LLVMGetOperand(call, 0));
    scl_check_use(checker, call, LLVMGetOperand(call, 0), "is a count of events");
    struct scl_check_site site = {
        .flags = SCL_SITE_COPIES | SCL_SITE_READS, .alignment = 1, .element_bytes = sizeof(uint64_t)};
    struct scl_checked_access list = scl_check_access(
        checker, call, 1, site, LLVMBuildMul(builder, count, scl_emit_i64(unit, sizeof(uint64_t)), ""));
    LLVMValueRef known_count =
        SCL_CHECK_CALL(checker, SCL_HOST_CHECK_EVENTS, add_site(checker, call, "is waited for as an event"), count,
                       list.allowed_shadow, list.origin);
    SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_WAIT, add_site(checker, call, name),
                   scl_check_agreed(checker, call, count), known_count, LLVMGetOperand(call, 1));
}

void scl_check_barrier(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin)
{
    const char *name = builtin->name;
    LLVMValueRef flags = argument_or(checker, call, 0, 0), scope = argument_or(checker, call, 1, SCL_SCOPE_GROUP);
    if (builtin->treatment != SCL_TREAT_WAIT)
        scl_check_use(checker, call, flags, "is given as a barrier's flags");
    if (builtin->treatment == SCL_TREAT_BARRIER) {
        SCL_CHECK_CALL(
            checker, SCL_HOST_BARRIER_CHECKED, add_site(checker, call, name),
            scl_check_agreed(checker, call, scl_check_digest(checker->unit, scl_check_word(checker, flags), scope)),
            flags, scope);
    } else if (builtin->treatment == SCL_TREAT_WAIT) {
        check_wait(checker, call, name);
    } else if (builtin->treatment == SCL_TREAT_COPY_FENCE) {
        SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_WAIT, add_site(checker, call, name),
                       scl_check_agreed(checker, call, flags), scl_emit_i64(checker->unit, -1),
                       LLVMConstNull(checker->word));
    } else {
        check_sub_group(checker, add_site(checker, call, name), flags);
        if (LLVMGetNumArgOperands(call) > 1)
            SCL_CHECK_CALL(checker, SCL_HOST_CHECK_FENCE, flags, scl_emit_i32(checker->unit, SCL_MEMORY_BOTH), scope);
    }
    if (!checker->screener) /* The host's function has waited in its place. */
        LLVMInstructionEraseFromParent(call);
}

/* OpenCL C 1.x has no other fences to build a lock with, so these reach as far as the device. */
void scl_check_fence(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin)
{
    int64_t order = builtin->traits & SCL_CALL_ONLY_READS    ? SCL_MEMORY_ACQUIRE
                    : builtin->traits & SCL_CALL_ONLY_WRITES ? SCL_MEMORY_RELEASE
                                                             : SCL_MEMORY_BOTH;
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_FENCE, LLVMGetOperand(call, 0), argument_or(checker, call, 1, order),
                   argument_or(checker, call, 2, SCL_SCOPE_DEVICE));
}

/* The first argument of the type that has this name. */
static LLVMValueRef named_argument(struct scl_instrumenter *checker, LLVMValueRef call,
                                   const struct scl_signature *signature, const char *type, int64_t otherwise)
{
    unsigned i = 0;
    while (i < signature->count && !(signature->parameters[i].scalar == SCL_SCALAR_NAMED &&
                                     scl_check_starts(signature->parameters[i].name.start, type)))
        i++;
    return argument_or(checker, call, i, otherwise);
}

/* Follows an atomic operation that reads. A compare-and-swap that fails has an order of its own. */
static void acquire(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin,
                    LLVMValueRef order, LLVMValueRef scope, int64_t traits)
{
    enum { FAILURE_ORDER = 4 };
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef outcome = scl_emit_i64(unit, traits);
    if (builtin->traits & SCL_CALL_COMPARES) {
        LLVMValueRef has_failed = builtin->signature.parameters[1].is_pointer
                                      ? LLVMBuildIsNull(builder, call, "")
                                      : LLVMBuildICmp(builder, LLVMIntNE, call, LLVMGetOperand(call, 1), "");
        outcome = LLVMBuildSelect(builder, has_failed, scl_emit_i64(unit, traits | SCL_ATOMIC_HAS_FAILED), outcome, "");
        if (LLVMGetNumArgOperands(call) > FAILURE_ORDER)
            order = LLVMBuildSelect(builder, has_failed, LLVMGetOperand(call, FAILURE_ORDER), order, "");
    }
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_ACQUIRE, LLVMGetOperand(call, 0), order, scope, outcome);
}

void scl_check_atomic(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_checked_builtin *builtin)
{
    const struct scl_signature *signature = &builtin->signature;
    bool loads = builtin->traits & SCL_CALL_ONLY_READS, stores = builtin->traits & SCL_CALL_ONLY_WRITES;
    LLVMValueRef order = named_argument(checker, call, signature, "memory_order",
                                        builtin->traits & SCL_CALL_IS_ORDERED ? SCL_MEMORY_TOTAL : SCL_MEMORY_RELAXED);
    LLVMValueRef scope = named_argument(checker, call, signature, "memory_scope", SCL_SCOPE_DEVICE);
    uint64_t bytes = scl_scalar_bits(signature->parameters[0].scalar) / 8;
    struct scl_check_site site = {.flags = SCL_SITE_READS, .bytes = bytes, .alignment = bytes, .element_bytes = bytes};
    for (unsigned i = 1; i < signature->count; i++) {
        if (!signature->parameters[i].is_pointer) {
            scl_check_use(checker, call, LLVMGetOperand(call, i), "is given to an atomic operation");
            continue;
        }
        struct scl_checked_access expected = scl_check_access(checker, call, i, site, NULL);
        LLVMTypeRef type = scl_emit_int_type(checker->unit, 8 * (unsigned)bytes);
        if (!checker->screener) /* That has tested it. */
            scl_check_use_taint(
                checker, call,
                (struct scl_taint){scl_emit_load(checker->unit, type, expected.shadow, 1), expected.origin},
                "is given to an atomic operation");
        scl_check_store_taint(checker, &expected, (struct scl_taint){0}, type);
    }
    /* An exchange whose result is ignored does not depend on what it replaces. */
    bool ignores = stores || (!LLVMGetFirstUse(call) && builtin->traits & SCL_CALL_EXCHANGES);
    bool may_fail = builtin->traits & SCL_CALL_COMPARES;
    site.flags = SCL_SITE_ATOMIC | (ignores ? 0 : SCL_SITE_READS) | (loads ? 0 : SCL_SITE_WRITES) |
                 (may_fail ? SCL_SITE_MAY_FAIL : 0) | scl_check_poll_flags(checker, call);
    scl_check_access(checker, call, 0, site, scope);
    bool orders_all = LLVMGetMetadata(call, scl_attribute_metadata(checker->unit, SCL_ORDERS_ALL_METADATA));
    int64_t traits = (stores ? 0 : SCL_ATOMIC_READS_TOO) | (orders_all ? SCL_ATOMIC_ORDERS_ALL : 0) |
                     (may_fail ? SCL_ATOMIC_MAY_FAIL : 0);
    if (!loads)
        SCL_CHECK_CALL(checker, SCL_HOST_CHECK_RELEASE, LLVMGetOperand(call, 0), order, scope,
                       scl_emit_i64(checker->unit, traits));
    LLVMPositionBuilderBefore(checker->builder, LLVMGetNextInstruction(call));
    if (!stores)
        acquire(checker, call, builtin, order, scope, traits);
}
