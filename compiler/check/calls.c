/* Summarises the built-ins that stay calls: what memory they touch, and what their results depend on. */
#include "compiler/check/checker.h"

#include "compiler/library/signature.h"

#include <stddef.h>
#include <string.h>

static void check_packet(struct scl_checker *checker, LLVMValueRef call, bool is_read)
{
    unsigned packet = LLVMGetNumArgOperands(call) - 3;
    int64_t bytes;
    if (!scl_inspect_constant(LLVMGetOperand(call, packet + 1), &bytes) || bytes <= 0 ||
        bytes > SCL_CHECK_SCRATCH_BYTES)
        return;
    struct scl_check_site site = {.flags = is_read ? SCL_SITE_WRITES : SCL_SITE_READS,
                                  .bytes = (uint64_t)bytes,
                                  .alignment = 1,
                                  .element_bytes = (uint64_t)bytes};
    scl_check_pass(checker, offsetof(struct scl_check_item, value), checker->item);
    struct scl_checked_access access = scl_check_access(checker, call, packet, site);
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
static void check_event_result(struct scl_checker *checker, LLVMValueRef call, unsigned operand)
{
    LLVMValueRef pointer = LLVMGetOperand(call, operand);
    if (LLVMIsConstant(pointer))
        return;
    struct scl_check_site site = {
        .flags = SCL_SITE_WRITES | SCL_SITE_MAY_BE_NULL, .bytes = 8, .alignment = 8, .element_bytes = 8};
    scl_check_pass(checker, offsetof(struct scl_check_item, value), checker->item);
    struct scl_checked_access access = scl_check_access(checker, call, operand, site);
    scl_check_store_taint(checker, &access, (struct scl_taint){0}, checker->word);
}

/* As of frexp or sincos. Returns whether the call has one. */
static bool check_second_result(struct scl_checker *checker, LLVMValueRef call)
{
    struct scl_signature signature;
    if (!scl_signature_parse(&signature, scl_check_mangled(call)) || signature.count < 2)
        return false;
    unsigned last = signature.count - 1;
    const struct scl_signature_type *output = &signature.parameters[last];
    if (!output->is_pointer || !scl_scalar_is_number(output->scalar))
        return false;
    LLVMTypeRef type = scl_scalar_type(checker->unit->context, output->scalar, output->width);
    uint64_t bytes = scl_inspect_bytes(checker->unit, type);
    scl_check_pass(checker, offsetof(struct scl_check_item, value),
                   scl_check_digest(checker->unit, NULL, LLVMGetOperand(call, 0)));
    struct scl_checked_access access = scl_check_access(
        checker, call, last,
        (struct scl_check_site){.flags = SCL_SITE_WRITES, .bytes = bytes, .alignment = bytes, .element_bytes = bytes});
    scl_check_store_taint(checker, &access, scl_check_smear(checker, call, last, type, true), type);
    scl_check_set_taint(checker, call, scl_check_smear(checker, call, last, LLVMTypeOf(call), true));
    return true;
}

void scl_check_builtin_call(struct scl_checker *checker, LLVMValueRef call, const char *name)
{
    if (scl_check_starts(name, "read_image") || scl_check_starts(name, "write_image"))
        scl_check_image(checker, call);
    else if (scl_check_starts(name, "__read_pipe_") || scl_check_starts(name, "__write_pipe_"))
        check_packet(checker, call, name[2] == 'r');
    else if (scl_check_starts(name, "__enqueue_kernel_") && strstr(name, "events"))
        check_event_result(checker, call, 5);
    else if (!strcmp(name, "enqueue_marker"))
        check_event_result(checker, call, 3);
    else if (!scl_check_exchange(checker, call, name) && !check_second_result(checker, call) && LLVMGetFirstUse(call))
        scl_check_set_taint(
            checker, call,
            scl_check_smear(checker, call, LLVMGetNumArgOperands(call), LLVMTypeOf(call), !strstr(name, "normalize")));
}
