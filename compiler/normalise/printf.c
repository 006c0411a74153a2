/* Packs printf's arguments into the record that abi/kernel.h describes.
 *
 *     call i32 (ptr, ...) @printf(ptr %format, i32 %x)   =>   store the header and %x to %record
 *                                                             call i32 @scl_host_printf(worker, %format, %record, 16)
 *
 * Requires: the module is retargeted.
 * Ensures: printf is not called.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

enum { HEADER_BYTES = sizeof(struct scl_printf_argument) };

static uint64_t record_bytes(const struct scl_unit *unit, LLVMValueRef argument)
{
    LLVMTypeRef type = LLVMTypeOf(argument);
    uint64_t bytes = scl_inspect_is(argument, LLVMVectorTypeKind)
                         ? LLVMGetVectorSize(type) * scl_inspect_bytes(unit, LLVMGetElementType(type))
                         : scl_inspect_bytes(unit, type);
    return HEADER_BYTES + (bytes + 7) / 8 * 8;
}

static LLVMValueRef header_of(const struct scl_unit *unit, LLVMValueRef argument)
{
    LLVMTypeRef type = LLVMTypeOf(argument);
    union {
        struct scl_printf_argument fields;
        int64_t word;
    } header = {.fields = {.element_count = 1, .kind = SCL_PRINTF_FLOAT}};
    if (LLVMGetTypeKind(type) == LLVMVectorTypeKind) {
        header.fields.element_count = (uint8_t)LLVMGetVectorSize(type);
        type = LLVMGetElementType(type);
    }
    header.fields.element_bytes = (uint8_t)scl_inspect_bytes(unit, type);
    if (LLVMGetTypeKind(type) == LLVMIntegerTypeKind)
        header.fields.kind = SCL_PRINTF_INTEGER;
    else if (LLVMGetTypeKind(type) == LLVMPointerTypeKind)
        header.fields.kind = SCL_PRINTF_POINTER;
    return scl_emit_i64(unit, header.word);
}

static void lower_call(struct scl_unit *unit, LLVMValueRef call)
{
    unsigned count = LLVMGetNumArgOperands(call);
    int64_t total_bytes = 0, at = 0;
    for (unsigned i = 1; i < count; i++)
        total_bytes += (int64_t)record_bytes(unit, LLVMGetOperand(call, i));

    LLVMPositionBuilderBefore(unit->builder, call);
    LLVMValueRef record = scl_emit_variable(unit, LLVMArrayType2(scl_emit_int_type(unit, 64), total_bytes / 8 + 1));
    for (unsigned i = 1; i < count; i++) {
        LLVMValueRef argument = LLVMGetOperand(call, i);
        scl_emit_store(unit, header_of(unit, argument), scl_emit_offset(unit, record, scl_emit_i64(unit, at)), 8);
        scl_emit_store(unit, argument, scl_emit_offset(unit, record, scl_emit_i64(unit, at + HEADER_BYTES)), 8);
        at += (int64_t)record_bytes(unit, argument);
    }
    LLVMTypeRef pointer = scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE);
    LLVMValueRef worker = scl_primitive_emit(unit, SCL_PRIMITIVE_WORKER, pointer, NULL, 0);
    LLVMValueRef format = LLVMBuildPointerCast(unit->builder, LLVMGetOperand(call, 0), pointer, "");
    LLVMValueRef arguments[] = {worker, format, record, scl_emit_i64(unit, total_bytes)};
    scl_emit_replace(call, scl_primitive_emit(unit, SCL_HOST_PRINTF, LLVMTypeOf(call), arguments, 4));
}

bool scl_normalise_printf(struct scl_lowering *lowering)
{
    struct scl_values calls = scl_inspect_calls(lowering->unit, "printf");
    for (unsigned i = 0; i < calls.count; i++)
        lower_call(lowering->unit, calls.items[i]);
    return true;
}
