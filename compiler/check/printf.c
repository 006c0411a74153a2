/* Checks printf's arguments: that each is set, and that each string starts inside its object. */
#include "compiler/check/instrumenter.h"

#include <string.h>

/* Returns "" unless the format is a literal. */
static const char *format_of(struct scl_unit *unit, LLVMValueRef call)
{
    LLVMValueRef global = LLVMIsAGlobalVariable(LLVMGetOperand(call, 0));
    LLVMValueRef value = global ? LLVMGetInitializer(global) : NULL;
    if (!value || !LLVMIsAConstantDataArray(value) || !LLVMIsConstantString(value))
        return "";
    size_t length;
    const char *text = LLVMGetAsString(value, &length);
    return scl_unit_format(unit, "%.*s", (int)length, text);
}

/* Moves past the next conversion that takes an argument, and returns its letter, or 0. */
static char take_conversion(const char **format)
{
    char letter = '%';
    for (const char *at; letter == '%'; *format = at + (letter != 0)) {
        at = strchr(*format, '%');
        if (!at)
            return 0;
        at += 1 + strspn(at + 1, "-+ #0123456789.vhl");
        letter = *at;
    }
    return letter;
}

void scl_check_printf(struct scl_instrumenter *checker, LLVMValueRef call)
{
    const char *format = format_of(checker->unit, call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        if (i > 0 && take_conversion(&format) == 's' && scl_inspect_is(argument, LLVMPointerTypeKind))
            scl_check_access(
                checker, call, i,
                (struct scl_check_site){
                    .flags = SCL_SITE_READS | SCL_SITE_MAY_BE_NULL, .bytes = 1, .alignment = 1, .element_bytes = 1},
                NULL);
        else
            scl_check_use(checker, call, argument, "is printed");
    }
}
