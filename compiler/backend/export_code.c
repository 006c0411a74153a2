/* Adds the struct scl_code that tells the runtime what the entry point needs.
 *
 * Requires: the code is final.
 * Ensures: the module exports SCL_CODE_SYMBOL.
 */
#include "compiler/backend/backend.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/primitive.h"
#include "compiler/lower/gang_loop.h"

/* printf's formatting is the deepest thing that the host does on a kernel's stack. */
enum { HOST_STACK_BYTES = 32 << 10, FRAME_BYTES = 512 };

/* An alignment beyond the stack's own pads the frame's start and its size, as well as the variable. */
static uint64_t padding_bytes(uint64_t alignment)
{
    return alignment > SCL_MAX_ALIGNMENT ? 3 * alignment : alignment;
}

/* No frame is larger than its variables and one spill slot for each value, and no function is entered twice. */
uint64_t scl_backend_stack_bytes(const struct scl_unit *unit)
{
    uint64_t bytes = HOST_STACK_BYTES;
    SCL_EACH_FUNCTION (function, unit->module) {
        bytes += FRAME_BYTES;
        SCL_EACH_INSTRUCTION (instruction, function) {
            if (LLVMIsAAllocaInst(instruction))
                bytes += scl_inspect_alloca_bytes(unit, instruction) + padding_bytes(LLVMGetAlignment(instruction));
            else if (LLVMTypeIsSized(LLVMTypeOf(instruction)))
                bytes += scl_inspect_bytes(unit, LLVMTypeOf(instruction)) + sizeof(uint64_t);
        }
        for (unsigned i = 0; i < LLVMCountParams(function); i++) {
            LLVMAttributeRef copied = scl_attribute_get(function, i + 1, "byval");
            bytes += copied ? scl_inspect_bytes(unit, LLVMGetTypeAttributeValue(copied)) : 0;
        }
    }
    return (bytes + SCL_MAX_ALIGNMENT - 1) / SCL_MAX_ALIGNMENT * SCL_MAX_ALIGNMENT;
}

static bool needs_guarded_stack(const struct scl_unit *unit)
{
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (LLVMIsAAllocaInst(instruction) || scl_primitive_has(instruction, SCL_TRAIT_NEEDS_DRIVER_STACK))
                return true;
    return false;
}

/* Loads count, since an update without a lock need not come after the stores that it was to publish. */
static bool shares_words(const struct scl_unit *unit)
{
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (scl_inspect_address(instruction) && !scl_inspect_is_plain_access(instruction) &&
                scl_inspect_space(scl_inspect_address(instruction)) != SCL_SPACE_LOCAL &&
                scl_inspect_space(scl_inspect_address(instruction)) != SCL_SPACE_PRIVATE)
                return true;
    return false;
}

bool scl_backend_export_code(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    struct scl_code *code = &lowering->code;
    code->stack_bytes = scl_backend_stack_bytes(unit);
    code->needs_guarded_stack = needs_guarded_stack(unit);
    code->shares_words = shares_words(unit);
    code->gang_width = scl_gang_width(lowering->gang);
    code->gang_height = lowering->gang.layout == SCL_LAYOUT_FLAT ? 0 : scl_gang_height(lowering->gang);

    LLVMValueRef bytes = LLVMConstStringInContext2(unit->context, (const char *)code, sizeof *code, true);
    LLVMValueRef global = LLVMAddGlobal(unit->module, LLVMTypeOf(bytes), SCL_CODE_SYMBOL);
    LLVMSetInitializer(global, bytes);
    LLVMSetGlobalConstant(global, true);
    LLVMSetAlignment(global, _Alignof(struct scl_code));

    /* A large frame must touch the stack's guard page instead of stepping over it. */
    SCL_EACH_FUNCTION (function, unit->module)
        if (!LLVMIsDeclaration(function))
            LLVMAddTargetDependentFunctionAttr(function, "probe-stack", "inline-asm");
    return true;
}
