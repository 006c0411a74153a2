/* Lowers the primitives of builtins/primitives.h that mean the same in every engine and variant.
 *
 * An image is the address of its view, and a sampler is its bits in a pointer.
 *
 * Requires: the module is retargeted.
 * Ensures: none of them is called.
 */
#include "compiler/normalise/normalise.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/emit.h"
#include "compiler/ir/primitive.h"

static LLVMValueRef has_fma(struct scl_lowering *lowering, LLVMValueRef call)
{
    return scl_emit_integer(LLVMTypeOf(call), lowering->target.has_fma);
}

static LLVMValueRef estimate_bits(struct scl_lowering *lowering, LLVMValueRef call)
{
    return scl_emit_integer(LLVMTypeOf(call), lowering->target.estimate_bits);
}

static LLVMValueRef sub_group_width(struct scl_lowering *lowering, LLVMValueRef call)
{
    return scl_emit_integer(LLVMTypeOf(call), lowering->variant->sub_group_size);
}

static LLVMValueRef reinterpret(struct scl_lowering *lowering, LLVMValueRef call)
{
    LLVMValueRef value = LLVMGetOperand(call, 0);
    return (scl_inspect_is(value, LLVMPointerTypeKind) ? LLVMBuildPointerCast : LLVMBuildIntToPtr)(
        lowering->unit->builder, value, LLVMTypeOf(call), "");
}

static LLVMValueRef group_cell(struct scl_lowering *lowering, LLVMValueRef call)
{
    (void)call;
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef cell = LLVMGetNamedGlobal(unit->module, "scl.cell");
    if (!cell) {
        LLVMTypeRef type = scl_emit_bytes_type(unit, UINT64_C(2) * SCL_MAX_ALIGNMENT);
        cell = LLVMAddGlobalInAddressSpace(unit->module, type, "scl.cell", SCL_SPACE_LOCAL);
        LLVMSetAlignment(cell, SCL_MAX_ALIGNMENT);
    }
    return cell;
}

static LLVMValueRef all_lanes(struct scl_lowering *lowering, LLVMValueRef call)
{
    (void)call;
    return scl_emit_convergence(lowering->unit);
}

static LLVMValueRef worker_word(struct scl_unit *unit, size_t offset_bytes)
{
    LLVMValueRef worker =
        scl_primitive_emit(unit, SCL_PRIMITIVE_WORKER, scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), NULL, 0);
    LLVMValueRef address = scl_emit_offset(unit, worker, scl_emit_i64(unit, (int64_t)offset_bytes));
    return scl_emit_load(unit, scl_emit_int_type(unit, 64), address, sizeof(uint64_t));
}

/* Whether the call's pointer lies in the range whose start and size are at these offsets of the worker. */
static LLVMValueRef lies_in(struct scl_unit *unit, LLVMValueRef call, size_t start_at, size_t bytes_at)
{
    LLVMValueRef address = LLVMBuildPtrToInt(unit->builder, LLVMGetOperand(call, 0), scl_emit_int_type(unit, 64), "");
    LLVMValueRef distance = LLVMBuildSub(unit->builder, address, worker_word(unit, start_at), "");
    return LLVMBuildICmp(unit->builder, LLVMIntULT, distance, worker_word(unit, bytes_at), "");
}

static LLVMValueRef is_local(struct scl_lowering *lowering, LLVMValueRef call)
{
    return lies_in(lowering->unit, call, offsetof(struct scl_worker, local_arena),
                   offsetof(struct scl_worker, local_bytes));
}

static LLVMValueRef is_private(struct scl_lowering *lowering, LLVMValueRef call)
{
    struct scl_unit *unit = lowering->unit;
    LLVMValueRef on_stack =
        lies_in(unit, call, offsetof(struct scl_worker, stack.start), offsetof(struct scl_worker, stack.bytes));
    LLVMValueRef in_arena =
        lies_in(unit, call, offsetof(struct scl_worker, private_arena), offsetof(struct scl_worker, private_bytes));
    return LLVMBuildOr(unit->builder, on_stack, in_arena, "");
}

static const struct {
    enum scl_primitive primitive;
    LLVMValueRef (*lower)(struct scl_lowering *lowering, LLVMValueRef call);
} primitives[] = {
    {SCL_PRIMITIVE_HAS_FMA, has_fma},
    {SCL_PRIMITIVE_SUB_GROUP_WIDTH, sub_group_width},
    {SCL_PRIMITIVE_IS_LOCAL, is_local},
    {SCL_PRIMITIVE_IS_PRIVATE, is_private},
    {SCL_PRIMITIVE_REINTERPRET, reinterpret},
    {SCL_PRIMITIVE_VIEW, reinterpret},
    {SCL_PRIMITIVE_SAMPLER_BITS, reinterpret},
    {SCL_PRIMITIVE_MAKE_SAMPLER, reinterpret},
    {SCL_PRIMITIVE_GROUP_CELL, group_cell},
    {SCL_PRIMITIVE_ALL_LANES, all_lanes},
    {SCL_PRIMITIVE_ESTIMATE_BITS, estimate_bits},
};

/* Clang marks every function as convergent, which would keep LLVM from moving or unrolling around the pure ones. */
static void allow_motion(struct scl_unit *unit)
{
    struct scl_values calls = scl_primitive_calls_with(unit, SCL_TRAIT_ELEMENTWISE);
    for (unsigned i = 0; i < calls.count; i++) {
        scl_attribute_remove(calls.items[i], SCL_ON_FUNCTION, "convergent");
        scl_attribute_remove(scl_inspect_callee(calls.items[i]), SCL_ON_FUNCTION, "convergent");
    }
}

bool scl_normalise_primitives(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    for (size_t p = 0; p < SCL_COUNT(primitives); p++) {
        struct scl_values calls = scl_primitive_calls(unit, primitives[p].primitive);
        for (unsigned i = 0; i < calls.count; i++) {
            LLVMPositionBuilderBefore(unit->builder, calls.items[i]);
            scl_emit_replace(calls.items[i], primitives[p].lower(lowering, calls.items[i]));
        }
    }
    allow_motion(unit);
    return true;
}
