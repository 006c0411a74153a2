/* The extended instructions of OpenCL.std. Those of the other sets that the device takes only annotate a module. */
#include "compiler/spirv/reader.h"

#include "compiler/library/elements.h"

#include <spirv/unified1/OpenCL.std.h>

enum { SET, NUMBER, FIRST };

/* The instructions that are a built-in function with the same operands. */
static const struct function {
    const char *name, *signs;
} functions[] = {
    [OpenCLstd_Acos] = {"acos", "s"},
    [OpenCLstd_Acosh] = {"acosh", "s"},
    [OpenCLstd_Acospi] = {"acospi", "s"},
    [OpenCLstd_Asin] = {"asin", "s"},
    [OpenCLstd_Asinh] = {"asinh", "s"},
    [OpenCLstd_Asinpi] = {"asinpi", "s"},
    [OpenCLstd_Atan] = {"atan", "s"},
    [OpenCLstd_Atan2] = {"atan2", "s"},
    [OpenCLstd_Atanh] = {"atanh", "s"},
    [OpenCLstd_Atanpi] = {"atanpi", "s"},
    [OpenCLstd_Atan2pi] = {"atan2pi", "s"},
    [OpenCLstd_Cbrt] = {"cbrt", "s"},
    [OpenCLstd_Ceil] = {"ceil", "s"},
    [OpenCLstd_Copysign] = {"copysign", "s"},
    [OpenCLstd_Cos] = {"cos", "s"},
    [OpenCLstd_Cosh] = {"cosh", "s"},
    [OpenCLstd_Cospi] = {"cospi", "s"},
    [OpenCLstd_Erfc] = {"erfc", "s"},
    [OpenCLstd_Erf] = {"erf", "s"},
    [OpenCLstd_Exp] = {"exp", "s"},
    [OpenCLstd_Exp2] = {"exp2", "s"},
    [OpenCLstd_Exp10] = {"exp10", "s"},
    [OpenCLstd_Expm1] = {"expm1", "s"},
    [OpenCLstd_Fabs] = {"fabs", "s"},
    [OpenCLstd_Fdim] = {"fdim", "s"},
    [OpenCLstd_Floor] = {"floor", "s"},
    [OpenCLstd_Fma] = {"fma", "s"},
    [OpenCLstd_Fmax] = {"fmax", "s"},
    [OpenCLstd_Fmin] = {"fmin", "s"},
    [OpenCLstd_Fmod] = {"fmod", "s"},
    [OpenCLstd_Fract] = {"fract", "s"},
    [OpenCLstd_Frexp] = {"frexp", "s"},
    [OpenCLstd_Hypot] = {"hypot", "s"},
    [OpenCLstd_Ilogb] = {"ilogb", "s"},
    [OpenCLstd_Ldexp] = {"ldexp", "s"},
    [OpenCLstd_Lgamma] = {"lgamma", "s"},
    [OpenCLstd_Lgamma_r] = {"lgamma_r", "s"},
    [OpenCLstd_Log] = {"log", "s"},
    [OpenCLstd_Log2] = {"log2", "s"},
    [OpenCLstd_Log10] = {"log10", "s"},
    [OpenCLstd_Log1p] = {"log1p", "s"},
    [OpenCLstd_Logb] = {"logb", "s"},
    [OpenCLstd_Mad] = {"mad", "s"},
    [OpenCLstd_Maxmag] = {"maxmag", "s"},
    [OpenCLstd_Minmag] = {"minmag", "s"},
    [OpenCLstd_Modf] = {"modf", "s"},
    [OpenCLstd_Nan] = {"nan", "u"},
    [OpenCLstd_Nextafter] = {"nextafter", "s"},
    [OpenCLstd_Pow] = {"pow", "s"},
    [OpenCLstd_Pown] = {"pown", "s"},
    [OpenCLstd_Powr] = {"powr", "s"},
    [OpenCLstd_Remainder] = {"remainder", "s"},
    [OpenCLstd_Remquo] = {"remquo", "s"},
    [OpenCLstd_Rint] = {"rint", "s"},
    [OpenCLstd_Rootn] = {"rootn", "s"},
    [OpenCLstd_Round] = {"round", "s"},
    [OpenCLstd_Rsqrt] = {"rsqrt", "s"},
    [OpenCLstd_Sin] = {"sin", "s"},
    [OpenCLstd_Sincos] = {"sincos", "s"},
    [OpenCLstd_Sinh] = {"sinh", "s"},
    [OpenCLstd_Sinpi] = {"sinpi", "s"},
    [OpenCLstd_Sqrt] = {"sqrt", "s"},
    [OpenCLstd_Tan] = {"tan", "s"},
    [OpenCLstd_Tanh] = {"tanh", "s"},
    [OpenCLstd_Tanpi] = {"tanpi", "s"},
    [OpenCLstd_Tgamma] = {"tgamma", "s"},
    [OpenCLstd_Trunc] = {"trunc", "s"},
    [OpenCLstd_Half_cos] = {"half_cos", "s"},
    [OpenCLstd_Half_divide] = {"half_divide", "s"},
    [OpenCLstd_Half_exp] = {"half_exp", "s"},
    [OpenCLstd_Half_exp2] = {"half_exp2", "s"},
    [OpenCLstd_Half_exp10] = {"half_exp10", "s"},
    [OpenCLstd_Half_log] = {"half_log", "s"},
    [OpenCLstd_Half_log2] = {"half_log2", "s"},
    [OpenCLstd_Half_log10] = {"half_log10", "s"},
    [OpenCLstd_Half_powr] = {"half_powr", "s"},
    [OpenCLstd_Half_recip] = {"half_recip", "s"},
    [OpenCLstd_Half_rsqrt] = {"half_rsqrt", "s"},
    [OpenCLstd_Half_sin] = {"half_sin", "s"},
    [OpenCLstd_Half_sqrt] = {"half_sqrt", "s"},
    [OpenCLstd_Half_tan] = {"half_tan", "s"},
    [OpenCLstd_Native_cos] = {"native_cos", "s"},
    [OpenCLstd_Native_divide] = {"native_divide", "s"},
    [OpenCLstd_Native_exp] = {"native_exp", "s"},
    [OpenCLstd_Native_exp2] = {"native_exp2", "s"},
    [OpenCLstd_Native_exp10] = {"native_exp10", "s"},
    [OpenCLstd_Native_log] = {"native_log", "s"},
    [OpenCLstd_Native_log2] = {"native_log2", "s"},
    [OpenCLstd_Native_log10] = {"native_log10", "s"},
    [OpenCLstd_Native_powr] = {"native_powr", "s"},
    [OpenCLstd_Native_recip] = {"native_recip", "s"},
    [OpenCLstd_Native_rsqrt] = {"native_rsqrt", "s"},
    [OpenCLstd_Native_sin] = {"native_sin", "s"},
    [OpenCLstd_Native_sqrt] = {"native_sqrt", "s"},
    [OpenCLstd_Native_tan] = {"native_tan", "s"},
    [OpenCLstd_SAbs] = {"abs", "s"},
    [OpenCLstd_SAbs_diff] = {"abs_diff", "s"},
    [OpenCLstd_SAdd_sat] = {"add_sat", "s"},
    [OpenCLstd_UAdd_sat] = {"add_sat", "u"},
    [OpenCLstd_SHadd] = {"hadd", "s"},
    [OpenCLstd_UHadd] = {"hadd", "u"},
    [OpenCLstd_SRhadd] = {"rhadd", "s"},
    [OpenCLstd_URhadd] = {"rhadd", "u"},
    [OpenCLstd_SClamp] = {"clamp", "s"},
    [OpenCLstd_UClamp] = {"clamp", "u"},
    [OpenCLstd_Clz] = {"clz", "s"},
    [OpenCLstd_Ctz] = {"ctz", "s"},
    [OpenCLstd_SMad_hi] = {"mad_hi", "s"},
    [OpenCLstd_UMad_sat] = {"mad_sat", "u"},
    [OpenCLstd_SMad_sat] = {"mad_sat", "s"},
    [OpenCLstd_SMax] = {"max", "s"},
    [OpenCLstd_UMax] = {"max", "u"},
    [OpenCLstd_SMin] = {"min", "s"},
    [OpenCLstd_UMin] = {"min", "u"},
    [OpenCLstd_SMul_hi] = {"mul_hi", "s"},
    [OpenCLstd_Rotate] = {"rotate", "s"},
    [OpenCLstd_SSub_sat] = {"sub_sat", "s"},
    [OpenCLstd_USub_sat] = {"sub_sat", "u"},
    [OpenCLstd_U_Upsample] = {"upsample", "u"},
    [OpenCLstd_S_Upsample] = {"upsample", "su"},
    [OpenCLstd_Popcount] = {"popcount", "s"},
    [OpenCLstd_SMad24] = {"mad24", "s"},
    [OpenCLstd_UMad24] = {"mad24", "u"},
    [OpenCLstd_SMul24] = {"mul24", "s"},
    [OpenCLstd_UMul24] = {"mul24", "u"},
    [OpenCLstd_UAbs] = {"abs", "u"},
    [OpenCLstd_UAbs_diff] = {"abs_diff", "u"},
    [OpenCLstd_UMul_hi] = {"mul_hi", "u"},
    [OpenCLstd_UMad_hi] = {"mad_hi", "u"},
    [OpenCLstd_FClamp] = {"clamp", "s"},
    [OpenCLstd_Degrees] = {"degrees", "s"},
    [OpenCLstd_FMax_common] = {"max", "s"},
    [OpenCLstd_FMin_common] = {"min", "s"},
    [OpenCLstd_Mix] = {"mix", "s"},
    [OpenCLstd_Radians] = {"radians", "s"},
    [OpenCLstd_Step] = {"step", "s"},
    [OpenCLstd_Smoothstep] = {"smoothstep", "s"},
    [OpenCLstd_Sign] = {"sign", "s"},
    [OpenCLstd_Cross] = {"cross", "s"},
    [OpenCLstd_Distance] = {"distance", "s"},
    [OpenCLstd_Length] = {"length", "s"},
    [OpenCLstd_Normalize] = {"normalize", "s"},
    [OpenCLstd_Fast_distance] = {"fast_distance", "s"},
    [OpenCLstd_Fast_length] = {"fast_length", "s"},
    [OpenCLstd_Fast_normalize] = {"fast_normalize", "s"},
    [OpenCLstd_Bitselect] = {"bitselect", "s"},
    [OpenCLstd_Select] = {"select", "s"},
    [OpenCLstd_Shuffle] = {"shuffle", "su"},
    [OpenCLstd_Shuffle2] = {"shuffle2", "ssu"},
};

/* The name of a vload or a vstore ends with its width, unless that is 1. */
static const char *transfer_name(struct scl_spirv_reader *reader, const char *stem, LLVMTypeRef data, const char *end)
{
    unsigned width = scl_elements_count(data);
    return width > 1 ? scl_unit_format(reader->unit, "%s%u%s", stem, width, end)
                     : scl_unit_format(reader->unit, "%s%s", stem, end);
}

static LLVMValueRef load(struct scl_spirv_reader *reader, const char *stem)
{
    LLVMTypeRef type = scl_spirv_result_type(reader);
    return SCL_SPIRV_CALL(reader, transfer_name(reader, stem, type, ""), type,
                          {scl_spirv_integer(reader, FIRST, 64), "m"}, scl_spirv_argument(reader, FIRST + 1, 's'));
}

static LLVMValueRef store(struct scl_spirv_reader *reader, const char *stem)
{
    enum { DATA = FIRST, OFFSET, POINTER, ROUNDING };
    static const char *const roundings[] = {"_rte", "_rtz", "_rtp", "_rtn"};
    struct scl_spirv_argument data = scl_spirv_argument(reader, DATA, 's');
    const char *rounding = reader->at->count > ROUNDING ? roundings[scl_spirv_literal(reader, ROUNDING) % 4] : "";
    return SCL_SPIRV_CALL(reader, transfer_name(reader, stem, LLVMTypeOf(data.value), rounding), NULL, data,
                          {scl_spirv_integer(reader, OFFSET, 64), "m"}, scl_spirv_argument(reader, POINTER, 's'));
}

LLVMValueRef scl_spirv_print(struct scl_spirv_reader *reader, LLVMValueRef *arguments, unsigned count)
{
    struct scl_unit *unit = reader->unit;
    LLVMTypeRef type = LLVMFunctionType(scl_emit_int_type(unit, 32), &(LLVMTypeRef){LLVMTypeOf(arguments[0])}, 1, true);
    LLVMValueRef function = LLVMGetNamedFunction(unit->module, "printf");
    LLVMValueRef call =
        LLVMBuildCall2(reader->builder, type, function ? function : scl_spirv_add_function(reader, "printf", type),
                       arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMSPIRFUNCCallConv);
    return call;
}

static LLVMValueRef print(struct scl_spirv_reader *reader)
{
    struct scl_unit *unit = reader->unit;
    unsigned count = reader->at->count - FIRST;
    scl_spirv_expect_operands(reader, FIRST + 1, UINT16_MAX);
    LLVMValueRef *arguments = SCL_NEW(unit, LLVMValueRef, count);
    arguments[0] = scl_spirv_pointer(reader, FIRST, SCL_SPACE_CONSTANT);
    for (unsigned i = 1; i < count; i++) {
        arguments[i] = scl_spirv_value(reader, FIRST + i);
        if (!scl_inspect_is(arguments[i], LLVMPointerTypeKind))
            arguments[i] = scl_spirv_argument(reader, FIRST + i, 's').value;
    }
    return scl_spirv_print(reader, arguments, count);
}

static const char *set_of(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *instruction)
{
    const struct scl_spirv_instruction *set = scl_spirv_find(reader, instruction->operands[SET]);
    if (set->opcode != SpvOpExtInstImport)
        scl_spirv_refuse(reader, "operand 1 must be a set of instructions");
    return (const char *)set->operands;
}

bool scl_spirv_is_commentary(struct scl_spirv_reader *reader, const struct scl_spirv_instruction *instruction)
{
    const char *set = set_of(reader, instruction);
    return strncmp(set, "NonSemantic.", strlen("NonSemantic.")) == 0 || strcmp(set, "OpenCL.DebugInfo.100") == 0 ||
           strcmp(set, "DebugInfo") == 0 || strcmp(set, "SPIRV.debug") == 0;
}

static LLVMValueRef extended(struct scl_spirv_reader *reader)
{
    if (scl_spirv_is_commentary(reader, reader->at))
        return scl_spirv_debug_follow(reader);
    if (strcmp(set_of(reader, reader->at), "OpenCL.std") != 0)
        scl_spirv_lack(reader, "the device does not support %s", set_of(reader, reader->at));
    uint32_t number = scl_spirv_literal(reader, NUMBER);
    switch (number) {
    case OpenCLstd_Vloadn:
        return load(reader, "vload");
    case OpenCLstd_Vload_half:
    case OpenCLstd_Vload_halfn:
        return load(reader, "vload_half");
    case OpenCLstd_Vloada_halfn:
        return load(reader, "vloada_half");
    case OpenCLstd_Vstoren:
        return store(reader, "vstore");
    case OpenCLstd_Vstore_half:
    case OpenCLstd_Vstore_half_r:
    case OpenCLstd_Vstore_halfn:
    case OpenCLstd_Vstore_halfn_r:
        return store(reader, "vstore_half");
    case OpenCLstd_Vstorea_halfn:
    case OpenCLstd_Vstorea_halfn_r:
        return store(reader, "vstorea_half");
    case OpenCLstd_Printf:
        return print(reader);
    case OpenCLstd_Prefetch:
        return NULL;
    default:
        if (number >= SCL_COUNT(functions) || !functions[number].name)
            scl_spirv_lack(reader, "the device does not support this extended instruction");
        return scl_spirv_call_with_operands(reader, functions[number].name, FIRST, functions[number].signs);
    }
}

const struct scl_spirv_rule scl_spirv_extended_rules[] = {
    {SpvOpExtInst, .translate = extended},
    {0},
};
