/* Serves Clang's __builtin_sinf and its like with OpenCL C's own functions. LLVM would call the C library, whose
 * results differ from one machine to the next.
 *
 *     call float @llvm.sin.f32(%x)   =>   call float @builtin._Z3sinf(%x)
 */
#include "compiler/library/c_math.h"

#include "compiler/ir/emit.h"
#include "compiler/library/shards.h"

static const struct function {
    const char *intrinsic, *builtin; /* Without a built-in, the name is the same. */
} functions[] = {
    {"acos", NULL},    {"asin", NULL},     {"atan", NULL},      {"atan2", NULL},      {"cos", NULL},   {"cosh", NULL},
    {"exp", NULL},     {"exp10", NULL},    {"exp2", NULL},      {"log", NULL},        {"log10", NULL}, {"log2", NULL},
    {"pow", NULL},     {"sin", NULL},      {"sinh", NULL},      {"tan", NULL},        {"tanh", NULL},  {"powi", "pown"},
    {"lrint", "rint"}, {"llrint", "rint"}, {"lround", "round"}, {"llround", "round"},
};

/* How a mangled name spells the type. NULL for one that is not served. */
static const char *code_of(LLVMValueRef value)
{
    switch (LLVMGetTypeKind(LLVMTypeOf(value))) {
    case LLVMHalfTypeKind:
        return "Dh";
    case LLVMFloatTypeKind:
        return "f";
    case LLVMDoubleTypeKind:
        return "d";
    case LLVMIntegerTypeKind:
        return "i";
    default:
        return NULL;
    }
}

static const char *find_builtin(LLVMValueRef intrinsic)
{
    if (!LLVMGetIntrinsicID(intrinsic) || !LLVMCountParams(intrinsic) || !code_of(LLVMGetParam(intrinsic, 0)))
        return NULL;
    const char *name = scl_inspect_name(intrinsic) + strlen("llvm.");
    for (const struct function *at = functions; at < functions + SCL_COUNT(functions); at++)
        if (strncmp(name, at->intrinsic, strlen(at->intrinsic)) == 0 && name[strlen(at->intrinsic)] == '.')
            return at->builtin ? at->builtin : at->intrinsic;
    return NULL;
}

bool scl_c_math_covers(LLVMValueRef intrinsic)
{
    return find_builtin(intrinsic) != NULL;
}

static void replace_call(struct scl_unit *unit, LLVMValueRef call, const char *name)
{
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, count - 1)};
    const char *symbol = scl_unit_format(unit, SCL_IMPORT_PREFIX "_Z%zu%s%s%s", strlen(name), name,
                                         code_of(arguments[0]), count > 1 ? code_of(arguments[1]) : "");
    LLVMPositionBuilderBefore(unit->builder, call);
    LLVMValueRef result = scl_emit_named(unit, symbol, LLVMTypeOf(arguments[0]), arguments, count);
    if (LLVMTypeOf(result) != LLVMTypeOf(call))
        result = scl_emit_named(unit, "llvm.fptosi.sat", LLVMTypeOf(call), &result, 1);
    scl_emit_replace(call, result);
}

void scl_c_math_replace(struct scl_unit *unit)
{
    SCL_EACH_FUNCTION (function, unit->module) {
        const char *name = find_builtin(function);
        while (name && LLVMGetFirstUse(function))
            replace_call(unit, LLVMGetUser(LLVMGetFirstUse(function)), name);
    }
}
