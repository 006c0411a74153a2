/* Describes an x86-64 CPU to the rest of the compiler. */
#include "compiler/arch/target.h"

#include "compiler/ir/emit.h"

#include <llvm-c/Target.h>
#include <pthread.h>
#include <string.h>

static void register_architecture(void)
{
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
}

struct scl_target scl_target_describe(struct scl_unit *unit, const struct scl_cpu *cpu)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_architecture);

    const char *list = scl_unit_format(unit, "%s,", cpu->features);
    bool avx2 = strstr(list, "+avx2,") && strstr(list, "+fma,");
    bool avx512 = avx2 && strstr(list, "+avx512vl,") && strstr(list, "+avx512bw,") && strstr(list, "+avx512dq,");
    /* The baseline CPU is tuned for the first Opterons; these hold for everything that has AVX2. */
    const char *tuning = avx2 ? "+fast-gather,+fast-variable-crosslane-shuffle,+fast-variable-perlane-shuffle,"
                                "+fast-scalar-fsqrt,+fast-vector-fsqrt,-slow-3ops-lea,-slow-incdec,"
                              : "";
    return (struct scl_target){
        .triple = "x86_64-unknown-linux-gnu",
        .cpu = "x86-64",
        .features = scl_unit_format(unit, "%s%s+sse2", cpu->features[0] ? list : "", tuning),
        .costs = &scl_costs_default,
        .vector_bits = avx512 ? 512
                       : avx2 ? 256
                              : 128,
        .vector_registers = avx512 ? 32 : 16,
        .masked_element_bytes = avx512 ? 1
                                : avx2 ? 4
                                       : 0,
        .page_bytes = 4096,
        .permute = avx512 ? (struct scl_permute){"llvm.x86.avx512.vpermi2var.d.512", 2}
                          : (struct scl_permute){avx2 ? "llvm.x86.avx2.permd" : NULL, 1},
        .estimate_bits = avx512 ? 14
                         : avx2 ? 11
                                : 0,
        .has_fma = avx2,
        .has_gather = avx2,
        .has_scatter = avx512,
        .has_mask_registers = avx512,
        .shuffles_within_halves = avx2 && !avx512,
        .converts_longs = avx512,
        .narrows_products_wrongly = true,
    };
}

LLVMValueRef scl_target_estimate_inverse_root(struct scl_unit *unit, const struct scl_target *target,
                                              LLVMValueRef vector)
{
    LLVMTypeRef type = LLVMTypeOf(vector);
    unsigned lanes = LLVMGetVectorSize(type);
    if (!target->has_mask_registers)
        return scl_emit_named(unit, lanes == 4 ? "llvm.x86.sse.rsqrt.ps" : "llvm.x86.avx.rsqrt.ps.256", type, &vector,
                              1);
    LLVMValueRef arguments[] = {vector, vector, LLVMConstAllOnes(scl_emit_int_type(unit, lanes > 8 ? lanes : 8))};
    return scl_emit_named(unit, scl_unit_format(unit, "llvm.x86.avx512.rsqrt14.ps.%u", 32 * lanes), type, arguments, 3);
}

const char *scl_target_sleef_suffix(const struct scl_target *target, unsigned bits)
{
    bool fused = target->has_fma;
    switch (bits) {
    case 0:
        return fused ? "purecfma" : "purec";
    case 128:
        return fused ? "avx2128" : "sse2";
    case 256:
        return "avx2";
    default:
        return "avx512f";
    }
}
