/* Estimates how far apart neighbouring lanes' values of an index are, where its shape says only that it varies. */
#include "compiler/vector/plan/body.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"

#include <math.h>

enum { MOST_VISITS = 64 };

/* Taken for a real factor that only the launch knows, such as that by which a picture is scaled. */
#define UNKNOWN_FACTOR 1.5

static double slope_of(const struct scl_analysis *analysis, LLVMValueRef value, unsigned *visits);

static double magnitude(LLVMValueRef value)
{
    int64_t whole;
    LLVMBool is_inexact;
    if (scl_inspect_constant(value, &whole))
        return fabs((double)whole);
    if (LLVMIsAConstantFP(value))
        return fabs(LLVMConstRealGetDouble(value, &is_inexact));
    return scl_inspect_is(value, LLVMIntegerTypeKind) ? INFINITY : UNKNOWN_FACTOR;
}

static double of_product(const struct scl_analysis *analysis, LLVMValueRef product, unsigned *visits)
{
    LLVMValueRef left = LLVMGetOperand(product, 0), right = LLVMGetOperand(product, 1);
    double a = slope_of(analysis, left, visits), b = slope_of(analysis, right, visits);
    return a > 0 && b > 0 ? INFINITY : a > 0 ? a * magnitude(right) : b > 0 ? b * magnitude(left) : 0;
}

static double steepest_operand(const struct scl_analysis *analysis, LLVMValueRef instruction, unsigned *visits)
{
    double slope = 0;
    for (unsigned i = LLVMIsASelectInst(instruction) != NULL; i < (unsigned)LLVMGetNumOperands(instruction); i++)
        slope = fmax(slope, slope_of(analysis, LLVMGetOperand(instruction, i), visits));
    return slope;
}

static double of_call(const struct scl_analysis *analysis, LLVMValueRef call, unsigned *visits)
{
    static const char *const gentle[] = {"llvm.smin.", "llvm.smax.", "llvm.umin.",   "llvm.umax.",   "llvm.floor.",
                                         "llvm.ceil.", "llvm.rint.", "llvm.minnum.", "llvm.maxnum.", "llvm.trunc."};
    if (scl_inspect_call(call, "llvm.fma."))
        return of_product(analysis, call, visits) + slope_of(analysis, LLVMGetOperand(call, 2), visits);
    for (size_t i = 0; i < SCL_COUNT(gentle); i++)
        if (scl_inspect_call(call, gentle[i]))
            return steepest_operand(analysis, call, visits);
    return INFINITY;
}

static double slope_of(const struct scl_analysis *analysis, LLVMValueRef value, unsigned *visits)
{
    struct scl_shape shape = scl_analysis_shape(analysis, value);
    if (shape.kind != SCL_SHAPE_VARYING)
        return shape.stride < 0 ? INFINITY : (double)shape.stride;
    if (++*visits > MOST_VISITS || !LLVMIsAInstruction(value) || LLVMIsABitCastInst(value))
        return INFINITY;
    if (LLVMIsACastInst(value) || LLVMIsAFreezeInst(value) || LLVMIsASelectInst(value) || LLVMIsAPHINode(value))
        return steepest_operand(analysis, value, visits);
    LLVMValueRef left = LLVMIsABinaryOperator(value) ? LLVMGetOperand(value, 0) : NULL;
    LLVMValueRef right = left ? LLVMGetOperand(value, 1) : NULL;
    bool is_by_uniform = right && scl_shape_is_uniform(scl_analysis_shape(analysis, right));
    switch (scl_inspect_opcode(value)) {
    case LLVMAdd:
    case LLVMFAdd:
    case LLVMOr:
        return slope_of(analysis, left, visits) + slope_of(analysis, right, visits);
    case LLVMSub:
    case LLVMFSub:
    case LLVMAnd:
    case LLVMFDiv:
        return is_by_uniform ? slope_of(analysis, left, visits) : INFINITY;
    case LLVMMul:
    case LLVMFMul:
        return of_product(analysis, value, visits);
    case LLVMShl:
        return slope_of(analysis, left, visits) * exp2(magnitude(right));
    case LLVMLShr:
    case LLVMAShr:
        return LLVMIsConstant(right) ? slope_of(analysis, left, visits) / exp2(fmin(magnitude(right), 63)) : INFINITY;
    case LLVMSDiv:
    case LLVMUDiv:
        return LLVMIsConstant(right) ? slope_of(analysis, left, visits) / fmax(magnitude(right), 1) : INFINITY;
    case LLVMCall:
        return of_call(analysis, value, visits);
    default:
        return INFINITY;
    }
}

/* Has no index unless the address is a uniform pointer with exactly one that differs between lanes. */
static struct scl_offset_term only_index(const struct scl_analysis *analysis, LLVMValueRef address)
{
    struct scl_offset_term varying = {0}, none = {0};
    for (; !scl_shape_is_uniform(scl_analysis_shape(analysis, address)); address = LLVMGetOperand(address, 0)) {
        unsigned count = 0;
        if (!LLVMIsAGetElementPtrInst(address))
            return none;
        const struct scl_offset_term *terms = scl_inspect_offsets(analysis->unit, address, &count);
        for (unsigned i = 0; i < count; i++) {
            if (!terms[i].index || scl_shape_is_uniform(scl_analysis_shape(analysis, terms[i].index)))
                continue;
            if (varying.index)
                return none;
            varying = terms[i];
        }
    }
    return varying.index && varying.bytes > 0 && LLVMGetIntTypeWidth(LLVMTypeOf(varying.index)) == 64 ? varying : none;
}

double scl_body_address_slope(const struct scl_body *body, LLVMValueRef address)
{
    const struct scl_analysis *analysis = &body->analysis;
    struct scl_offset_term varying = only_index(analysis, address);
    if (!varying.index)
        return INFINITY;
    double slope = slope_of(analysis, varying.index, &(unsigned){0});
    return isnan(slope) ? INFINITY : slope * (double)varying.bytes;
}

static bool jumps(const struct scl_analysis *analysis, LLVMValueRef value, unsigned *visits)
{
    if (scl_analysis_shape(analysis, value).kind != SCL_SHAPE_SPECULATIVE || !LLVMIsAInstruction(value) ||
        ++*visits > MOST_VISITS)
        return false;
    bool found = scl_inspect_is_division(value);
    for (unsigned i = 0; !found && i < (unsigned)LLVMGetNumOperands(value); i++)
        found = jumps(analysis, LLVMGetOperand(value, i), visits);
    return found;
}

bool scl_body_address_jumps(const struct scl_body *body, LLVMValueRef address)
{
    LLVMValueRef index = only_index(&body->analysis, address).index;
    return index && jumps(&body->analysis, index, &(unsigned){0});
}
