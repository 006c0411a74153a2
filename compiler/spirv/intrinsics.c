/* Calls of LLVM's intrinsics, which translators import by name where SPIR-V has no such instruction. */
#include "compiler/spirv/reader.h"

#include "compiler/bridge/ir.h"
#include "compiler/frontend/obstacles.h"

const char *scl_spirv_intrinsic_name(const struct scl_spirv_instruction *function)
{
    const char *name = (const char *)scl_spirv_decoration(function, SpvDecorationLinkageAttributes);
    return scl_spirv_is_imported(function) && strncmp(name, "llvm.", strlen("llvm.")) == 0 ? name : NULL;
}

/* The types choose the overload, since the end of its name depends on the producer's version of LLVM. */
LLVMValueRef scl_spirv_call_intrinsic(struct scl_spirv_reader *reader, const char *name, LLVMTypeRef type,
                                      LLVMValueRef *arguments)
{
    unsigned id = LLVMLookupIntrinsicID(name, strlen(name));
    if (!id || !scl_ir_is_intrinsic_signature(id, type))
        scl_spirv_lack(reader, "the device has no %s for operands of these types", name);
    LLVMValueRef call =
        scl_emit_intrinsic(reader->unit, id, LLVMGetReturnType(type), arguments, LLVMCountParamTypes(type));
    if (scl_obstacles_find(reader->unit, call))
        scl_spirv_lack(reader, "the device does not support %s", name);
    return call;
}
