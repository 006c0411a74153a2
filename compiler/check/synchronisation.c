/* Tells the host of barriers, collectives, fences and atomic operations, with the flags, orders and scopes that their
 * bodies ignore. */
#include "compiler/check/checker.h"

#include "compiler/engine/sub_groups.h"
#include "compiler/library/signature.h"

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

static void check_sub_group(struct scl_checker *checker, LLVMValueRef site, LLVMValueRef flags)
{
    LLVMValueRef yes = scl_emit_i32(checker->unit, 1);
    LLVMValueRef lanes = scl_emit_named(checker->unit, SCL_LANES_PREFIX "ballot", checker->word, &yes, 1);
    SCL_CHECK_CALL(checker, "scl_host_check_sub_group", site, lanes, flags);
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
    if (needs_whole_sub_group(name))
        check_sub_group(checker, add_site(checker, call, name), zero);
    if (!scl_check_starts(name + strspn(name, "_"), "work_group_"))
        return;
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++)
        agreed = scl_check_digest(checker->unit, agreed, LLVMGetOperand(call, i));
    SCL_CHECK_CALL(checker, "scl_host_barrier_checked", add_site(checker, call, name), agreed, zero, zero);
}

static bool check_barrier(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    LLVMValueRef flags = argument_or(checker, call, 0, 0), scope = argument_or(checker, call, 1, SCL_SCOPE_GROUP);
    if (!strcmp(name, "barrier") || !strcmp(name, "work_group_barrier"))
        SCL_CHECK_CALL(checker, "scl_host_barrier_checked", add_site(checker, call, name), flags, flags, scope);
    else if (!strcmp(name, "wait_group_events"))
        SCL_CHECK_CALL(checker, "scl_host_barrier_wait", add_site(checker, call, name), flags, scope);
    else if (!strcmp(name, "async_work_group_copy_fence"))
        SCL_CHECK_CALL(checker, "scl_host_barrier_wait", add_site(checker, call, name), scl_emit_i64(checker->unit, -1),
                       flags);
    else if (!strcmp(name, "sub_group_barrier"))
        check_sub_group(checker, add_site(checker, call, name), flags);
    else
        return false;
    if (!strcmp(name, "sub_group_barrier") && LLVMGetNumArgOperands(call) > 1)
        SCL_CHECK_CALL(checker, "scl_host_check_fence", flags, scl_emit_i32(checker->unit, SCL_MEMORY_BOTH), scope);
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
    SCL_CHECK_CALL(checker, "scl_host_check_fence", LLVMGetOperand(call, 0), argument_or(checker, call, 1, order),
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
        SCL_CHECK_CALL(checker, "scl_host_check_release", LLVMGetOperand(call, 0), order, scope,
                       scl_emit_i64(checker->unit, !stores));
    LLVMPositionBuilderBefore(checker->builder, LLVMGetNextInstruction(call));
    if (!stores)
        SCL_CHECK_CALL(checker, "scl_host_check_acquire", LLVMGetOperand(call, 0), order, scope);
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
