/* Links compiled programs and libraries into one module. */
#include "compiler/frontend/frontend.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/Linker.h>

/* The bitcode may come from an application's own store, and everything after this trusts it. */
static LLVMModuleRef read_module(struct scl_unit *unit, struct scl_bytes bitcode)
{
    LLVMModuleRef module = NULL;
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.data, bitcode.size, "program", false);
    bool failed = LLVMParseBitcodeInContext2(unit->context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return !failed && scl_unit_verify(unit, module, "the program's binary holds invalid code") ? module : NULL;
}

bool scl_link_programs(struct scl_unit *unit, struct scl_bytes job)
{
    for (struct scl_bytes bitcode; (bitcode = scl_record_take(&job, SCL_TAG_BITCODE)).data;) {
        LLVMModuleRef module = read_module(unit, bitcode);
        if (!module)
            return false;
        if (!unit->module)
            unit->module = module;
        else if (LLVMLinkModules2(unit->module, module))
            return false;
    }
    return unit->module || scl_unit_error(unit, "there is nothing to link");
}
