/* Summarises the built-ins that stay calls: what memory they touch, and what their results depend on. */
#include "compiler/check/instrumenter.h"

/* Here and in the next, the value is one that no other work-item writes. */
static void check_packet(struct scl_instrumenter *checker, LLVMValueRef call, bool is_read)
{
    unsigned packet = LLVMGetNumArgOperands(call) - 3;
    int64_t bytes;
    if (!scl_inspect_constant(LLVMGetOperand(call, packet + 1), &bytes) || bytes <= 0 || bytes > SCL_CHECK_SINK_BYTES)
        return;
    struct scl_check_site site = {.flags = is_read ? SCL_SITE_WRITES : SCL_SITE_READS,
                                  .bytes = (uint64_t)bytes,
                                  .alignment = 1,
                                  .element_bytes = (uint64_t)bytes};
    struct scl_checked_access access = scl_check_access(checker, call, packet, site, is_read ? checker->item : NULL);
    LLVMTypeRef byte = scl_emit_int_type(checker->unit, 8);
    if (is_read)
        LLVMBuildMemSet(checker->builder, access.shadow, LLVMConstNull(byte), scl_emit_i64(checker->unit, bytes), 1);
    else /* Only the first byte is sure not to be padding. */
        SCL_CHECK_CALL_IF(checker, scl_check_any(checker, scl_emit_load(checker->unit, byte, access.shadow, 1)), NULL,
                          SCL_HOST_CHECK_USE,
                          scl_check_site(checker, call, (struct scl_check_site){.what = "is written to a pipe"}),
                          access.origin);
}

/* The host stores the event, and checks the rest itself. */
static void check_event_result(struct scl_instrumenter *checker, LLVMValueRef call, unsigned operand)
{
    LLVMValueRef pointer = LLVMGetOperand(call, operand);
    if (LLVMIsConstant(pointer))
        return;
    struct scl_check_site site = {
        .flags = SCL_SITE_WRITES | SCL_SITE_MAY_BE_NULL, .bytes = 8, .alignment = 8, .element_bytes = 8};
    struct scl_checked_access access = scl_check_access(checker, call, operand, site, checker->item);
    scl_check_store_taint(checker, &access, (struct scl_taint){0}, checker->word);
}

static LLVMTypeRef pointee_of(struct scl_instrumenter *checker, const struct scl_signature_type *pointer)
{
    return scl_scalar_type(checker->unit->context, pointer->scalar, pointer->width);
}

static void check_second_result(struct scl_instrumenter *checker, LLVMValueRef call,
                                const struct scl_signature *signature)
{
    unsigned last = signature->count - 1;
    LLVMTypeRef type = pointee_of(checker, &signature->parameters[last]);
    uint64_t bytes = scl_inspect_bytes(checker->unit, type);
    struct scl_check_site site = {.flags = SCL_SITE_WRITES, .bytes = bytes, .alignment = bytes, .element_bytes = bytes};
    struct scl_checked_access access =
        scl_check_access(checker, call, last, site, scl_check_digest(checker->unit, NULL, LLVMGetOperand(call, 0)));
    scl_check_store_taint(checker, &access, scl_check_smear(checker, call, last, type, true), type);
    scl_check_set_taint(checker, call, scl_check_smear(checker, call, last, LLVMTypeOf(call), true));
}

/* Whether it reads or writes is not known, so only the bounds and the alignment are checked. */
static void check_opaque(struct scl_instrumenter *checker, LLVMValueRef call, const struct scl_signature *signature)
{
    for (unsigned i = 0; i < signature->count && signature->count == LLVMGetNumArgOperands(call); i++) {
        const struct scl_signature_type *parameter = &signature->parameters[i];
        if (!parameter->is_pointer || !scl_scalar_is_number(parameter->scalar))
            continue;
        LLVMTypeRef type = pointee_of(checker, parameter);
        uint64_t bytes = scl_inspect_bytes(checker->unit, type);
        struct scl_check_site site = {
            .flags = SCL_SITE_MAY_BE_NULL, .bytes = bytes, .alignment = bytes, .element_bytes = bytes};
        struct scl_checked_access access = scl_check_access(checker, call, i, site, NULL);
        scl_check_store_taint(checker, &access, (struct scl_taint){0}, type);
    }
}

void scl_check_builtin_call(struct scl_instrumenter *checker, LLVMValueRef call,
                            const struct scl_checked_builtin *builtin)
{
    scl_check_rendezvous(checker, call, builtin);
    switch (builtin->treatment) {
    case SCL_TREAT_COMPUTE:
    case SCL_TREAT_INLINE:
    case SCL_TREAT_ASYNCHRONOUS_COPY:
        scl_check_compute(checker, call, builtin);
        break;
    case SCL_TREAT_OPAQUE:
        check_opaque(checker, call, &builtin->signature);
        break;
    case SCL_TREAT_SECOND_RESULT:
        check_second_result(checker, call, &builtin->signature);
        break;
    case SCL_TREAT_IMAGE:
        scl_check_image(checker, call, builtin);
        break;
    case SCL_TREAT_PACKET:
        check_packet(checker, call, builtin->traits & SCL_CALL_ONLY_READS);
        break;
    case SCL_TREAT_ENQUEUE_KERNEL:
        check_event_result(checker, call, 5);
        break;
    case SCL_TREAT_ENQUEUE_MARKER:
        check_event_result(checker, call, 3);
        break;
    case SCL_TREAT_BARRIER:
    case SCL_TREAT_SUB_GROUP_BARRIER:
    case SCL_TREAT_WAIT:
    case SCL_TREAT_COPY_FENCE:
        scl_check_barrier(checker, call, builtin);
        break;
    case SCL_TREAT_FENCE:
        scl_check_fence(checker, call, builtin);
        break;
    case SCL_TREAT_ATOMIC:
        scl_check_atomic(checker, call, builtin);
        break;
    case SCL_TREAT_MOVE:
    case SCL_TREAT_COMBINE:
    case SCL_TREAT_SCAN:
    case SCL_TREAT_BALLOT:
    case SCL_TREAT_COUNT_VOTES:
        if (!scl_check_collective(checker, call, builtin))
            scl_check_compute(checker, call, builtin);
        break;
    }
}
