/* The function of cl_intel_devicelib_assert, which a failed `assert` calls: it prints the assertion, and fails the
 * launch.
 *
 * A module may import it. Or it may bring a stand-in for devices without the extension, which only takes a note.
 */
#include "compiler/spirv/reader.h"

#define NAME "__devicelib_assert_fail"
#define FORMAT "%s:%d: %s: global id: [%lu,%lu,%lu], local id: [%lu,%lu,%lu] Assertion `%s` failed.\n"

enum { EXPRESSION, FILE_NAME, LINE, FUNCTION, IDS, PARAMETER_COUNT = IDS + 6 };

bool scl_spirv_is_assertion(const struct scl_spirv_reader *reader, const struct scl_spirv_instruction *function)
{
    const char *linked = (const char *)scl_spirv_decoration(function, SpvDecorationLinkageAttributes);
    const char *name = linked ? linked : function->name;
    if (!name || strcmp(name, NAME) != 0 || LLVMCountParams(function->value) != PARAMETER_COUNT)
        return false;
    for (unsigned i = 0; i < PARAMETER_COUNT; i++) {
        LLVMValueRef parameter = LLVMGetParam(function->value, i);
        if (i == LINE || i >= IDS ? LLVMTypeOf(parameter) != scl_emit_int_type(reader->unit, i == LINE ? 32 : 64)
                                  : !scl_inspect_is(parameter, LLVMPointerTypeKind))
            return false;
    }
    return true;
}

static LLVMValueRef add_format(struct scl_unit *unit)
{
    LLVMValueRef text = LLVMConstStringInContext2(unit->context, FORMAT, strlen(FORMAT), false);
    LLVMValueRef format = LLVMAddGlobalInAddressSpace(unit->module, LLVMTypeOf(text), ".str", SCL_SPACE_CONSTANT);
    LLVMSetInitializer(format, text);
    LLVMSetGlobalConstant(format, true);
    LLVMSetLinkage(format, LLVMPrivateLinkage);
    return format;
}

void scl_spirv_define_assertion(struct scl_spirv_reader *reader, struct scl_spirv_instruction *function)
{
    struct scl_unit *unit = reader->unit;
    LLVMValueRef given[PARAMETER_COUNT];
    LLVMGetParams(function->value, given);
    if (LLVMGetLinkage(function->value) == LLVMExternalLinkage)
        LLVMSetLinkage(function->value, LLVMWeakODRLinkage);
    LLVMPositionBuilderAtEnd(reader->builder, LLVMAppendBasicBlockInContext(unit->context, function->value, ""));
    LLVMValueRef arguments[] = {add_format(unit), given[FILE_NAME], given[LINE],      given[FUNCTION],
                                given[IDS],       given[IDS + 1],   given[IDS + 2],   given[IDS + 3],
                                given[IDS + 4],   given[IDS + 5],   given[EXPRESSION]};
    scl_spirv_print(reader, arguments, SCL_COUNT(arguments));
    scl_emit_named(unit, "llvm.trap", NULL, NULL, 0);
    LLVMBuildUnreachable(reader->builder);
}
