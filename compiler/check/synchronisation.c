/* Tells the host of barriers, collectives, fences and atomic operations, with the flags, orders and scopes that their
 * bodies ignore. */
#include "compiler/check/checker.h"

#include "compiler/ir/primitive.h"
#include "compiler/library/signature.h"
#include "compiler/lower/sub_groups.h"

#include <stddef.h>
#include <string.h>

static LLVMValueRef argument_or(struct scl_checker *checker, LLVMValueRef call, unsigned index, int64_t otherwise)
{
    return index < LLVMGetNumArgOperands(call) ? LLVMGetOperand(call, index) : scl_emit_i32(checker->unit, otherwise);
}

static LLVMValueRef add_site(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    return scl_check_site(checker, call, (struct scl_check_site){.what = name + strspn(name, "_")});
}

/* Returns the lanes that are there. */
static LLVMValueRef check_sub_group(struct scl_checker *checker, LLVMValueRef site, LLVMValueRef flags)
{
    LLVMValueRef yes = scl_emit_i32(checker->unit, 1);
    LLVMValueRef lanes = scl_primitive_emit(checker->unit, SCL_PRIMITIVE_LANES_BALLOT, checker->word, &yes, 1);
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_SUB_GROUP, site, lanes, flags);
    return lanes;
}

/* An unset `source` has a report of its own. */
static void report_source_if(struct scl_checker *checker, LLVMValueRef call, LLVMValueRef source, LLVMValueRef is_wrong,
                             const char *what)
{
    LLVMBuilderRef builder = checker->builder;
    LLVMValueRef unset = scl_check_taint(checker, source).bits;
    if (unset)
        is_wrong = LLVMBuildAnd(builder, is_wrong, LLVMBuildIsNull(builder, unset, ""), "");
    SCL_CHECK_CALL_IF(checker, is_wrong, NULL, SCL_HOST_CHECK_DIVERGENCE, add_site(checker, call, what));
}

static void check_source_lane(struct scl_checker *checker, LLVMValueRef call, LLVMValueRef lanes)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef source = LLVMGetOperand(call, 1), arguments[] = {source, scl_emit_i32(unit, 0)};
    LLVMValueRef first =
        scl_primitive_emit_form(unit, SCL_PRIMITIVE_LANES_SHUFFLE, "uint", LLVMTypeOf(source), arguments, 2);
    report_source_if(checker, call, source, LLVMBuildICmp(builder, LLVMIntNE, source, first, ""),
                     "sub_group_broadcast is not given the same source by every work-item of the sub-group");
    LLVMValueRef count = scl_emit_named(unit, "llvm.ctpop", checker->word, &lanes, 1);
    report_source_if(checker, call, source,
                     LLVMBuildICmp(builder, LLVMIntUGE, scl_check_word(checker, source), count, ""),
                     "sub_group_broadcast names a work-item that the sub-group does not have");
}

static void check_source_item(struct scl_checker *checker, LLVMValueRef call)
{
    for (unsigned d = 0; d + 1 < LLVMGetNumArgOperands(call); d++) {
        LLVMValueRef source = LLVMGetOperand(call, d + 1);
        LLVMValueRef size = scl_check_word(checker, LLVMGetParam(checker->lowering->item, SCL_ITEM_LOCAL_SIZE + d));
        report_source_if(checker, call, source, LLVMBuildICmp(checker->builder, LLVMIntUGE, source, size, ""),
                         "work_group_broadcast names a work-item that the group does not have");
    }
}

static bool needs_whole_sub_group(const char *name)
{
    static const char *const rest[] = {"all", "any", "broadcast", "reduce_", "scan_", "reserve_", "commit_"};
    name += strspn(name, "_");
    for (size_t i = 0; i < SCL_COUNT(rest) && scl_check_starts(name, "sub_group_"); i++)
        if (scl_check_starts(name + strlen("sub_group_"), rest[i]))
            return strcmp(name, "sub_group_broadcast_first") != 0;
    return false;
}

/* The collective itself is left for its caller to deal with. */
static void check_collective(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    LLVMValueRef zero = LLVMConstNull(checker->word), agreed = zero;
    if (needs_whole_sub_group(name)) {
        LLVMValueRef lanes = check_sub_group(checker, add_site(checker, call, name), zero);
        if (!strcmp(name, "sub_group_broadcast"))
            check_source_lane(checker, call, lanes);
    }
    if (!scl_check_starts(name + strspn(name, "_"), "work_group_"))
        return;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        agreed = scl_check_digest(checker->unit, agreed, LLVMGetOperand(call, i));
    SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_CHECKED, add_site(checker, call, name), agreed, zero, zero);
    if (!strcmp(name, "work_group_broadcast"))
        check_source_item(checker, call);
}

/* A list that cannot be read counts as naming every copy, so that none is then reported as never waited for. */
static void check_wait(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef count = scl_check_word(checker, LLVMGetOperand(call, 0));
    scl_check_use(checker, call, LLVMGetOperand(call, 0), "is a count of events");
    scl_check_pass(checker, offsetof(struct scl_check_item, bytes),
                   LLVMBuildMul(builder, count, scl_emit_i64(unit, sizeof(uint64_t)), ""));
    struct scl_checked_access list = scl_check_access(checker, call, 1,
                                                      (struct scl_check_site){.flags = SCL_SITE_COPIES | SCL_SITE_READS,
                                                                              .alignment = 1,
                                                                              .element_bytes = sizeof(uint64_t)});
    LLVMValueRef is_readable = LLVMBuildOr(builder, LLVMBuildIsNotNull(builder, list.allowed_shadow, ""),
                                           LLVMBuildIsNull(builder, count, ""), "");
    SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_WAIT, add_site(checker, call, name),
                   LLVMBuildSelect(builder, is_readable, count, scl_emit_i64(unit, -1), ""), LLVMGetOperand(call, 1));
}

static bool check_barrier(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    LLVMValueRef flags = argument_or(checker, call, 0, 0), scope = argument_or(checker, call, 1, SCL_SCOPE_GROUP);
    if (!strcmp(name, "barrier") || !strcmp(name, "work_group_barrier"))
        SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_CHECKED, add_site(checker, call, name), flags, flags, scope);
    else if (!strcmp(name, "wait_group_events"))
        check_wait(checker, call, name);
    else if (!strcmp(name, "async_work_group_copy_fence"))
        SCL_CHECK_CALL(checker, SCL_HOST_BARRIER_WAIT, add_site(checker, call, name), scl_emit_i64(checker->unit, -1),
                       flags);
    else if (!strcmp(name, "sub_group_barrier"))
        check_sub_group(checker, add_site(checker, call, name), flags);
    else
        return false;
    if (!strcmp(name, "sub_group_barrier") && LLVMGetNumArgOperands(call) > 1)
        SCL_CHECK_CALL(checker, SCL_HOST_CHECK_FENCE, flags, scl_emit_i32(checker->unit, SCL_MEMORY_BOTH), scope);
    LLVMInstructionEraseFromParent(call);
    return true;
}

/* OpenCL C 1.x has no other fences to build a lock with, so these reach as far as the device. */
static bool check_fence(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    int64_t order = !strcmp(name, "read_mem_fence")    ? SCL_MEMORY_ACQUIRE
                    : !strcmp(name, "write_mem_fence") ? SCL_MEMORY_RELEASE
                                                       : SCL_MEMORY_BOTH;
    if (!strstr(name, "mem_fence") && strcmp(name, "atomic_work_item_fence") != 0)
        return false;
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_FENCE, LLVMGetOperand(call, 0), argument_or(checker, call, 1, order),
                   argument_or(checker, call, 2, SCL_SCOPE_DEVICE));
    return true;
}

/* The first argument of the type that has this name. */
static LLVMValueRef named_argument(struct scl_checker *checker, LLVMValueRef call,
                                   const struct scl_signature *signature, const char *type, int64_t otherwise)
{
    unsigned i = 0;
    while (i < signature->count && !(signature->parameters[i].scalar == SCL_SCALAR_NAMED &&
                                     scl_check_starts(signature->parameters[i].name.start, type)))
        i++;
    return argument_or(checker, call, i, otherwise);
}

static void check_atomic(struct scl_checker *checker, LLVMValueRef call, const char *name,
                         const struct scl_signature *signature)
{
    bool is_c11 = strstr(scl_check_mangled(call), "_Atomic"), loads = strstr(name, "load");
    bool stores = strstr(name, "store") || strstr(name, "clear");
    LLVMValueRef order =
        named_argument(checker, call, signature, "memory_order", is_c11 ? SCL_MEMORY_TOTAL : SCL_MEMORY_RELAXED);
    LLVMValueRef scope = named_argument(checker, call, signature, "memory_scope", SCL_SCOPE_DEVICE);
    uint64_t bytes = scl_scalar_bits(signature->parameters[0].scalar) / 8;
    struct scl_check_site site = {.flags = SCL_SITE_READS, .bytes = bytes, .alignment = bytes, .element_bytes = bytes};
    for (unsigned i = 1; i < signature->count; i++) {
        if (!signature->parameters[i].is_pointer) {
            scl_check_use(checker, call, LLVMGetOperand(call, i), "is given to an atomic operation");
            continue;
        }
        struct scl_checked_access expected = scl_check_access(checker, call, i, site);
        scl_check_store_taint(checker, &expected, (struct scl_taint){0},
                              scl_emit_int_type(checker->unit, 8 * (unsigned)bytes));
    }
    /* An exchange whose result is ignored does not depend on what it replaces. */
    bool ignores =
        stores || (!LLVMGetFirstUse(call) && (strstr(name, "_xchg") || scl_check_starts(name, "atomic_exchange")));
    site.flags = SCL_SITE_ATOMIC | (ignores ? 0 : SCL_SITE_READS) | (loads ? 0 : SCL_SITE_WRITES);
    scl_check_pass(checker, offsetof(struct scl_check_item, scope), scope);
    scl_check_access(checker, call, 0, site);
    if (!loads)
        SCL_CHECK_CALL(checker, SCL_HOST_CHECK_RELEASE, LLVMGetOperand(call, 0), order, scope,
                       scl_emit_i64(checker->unit, !stores));
    LLVMPositionBuilderBefore(checker->builder, LLVMGetNextInstruction(call));
    if (!stores)
        SCL_CHECK_CALL(checker, SCL_HOST_CHECK_ACQUIRE, LLVMGetOperand(call, 0), order, scope);
}

bool scl_check_synchronisation(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    if (check_barrier(checker, call, name) || check_fence(checker, call, name))
        return true;
    struct scl_signature signature;
    if ((scl_check_starts(name, "atomic_") || scl_check_starts(name, "atom_")) &&
        scl_signature_parse(&signature, scl_check_mangled(call))) {
        check_atomic(checker, call, name, &signature);
        return true;
    }
    check_collective(checker, call, name);
    return false;
}
