/* Describes an AArch64 CPU to the rest of the compiler. Vectors are NEON's, which every such CPU has. */
#include "compiler/arch/target.h"

#include <llvm-c/Target.h>
#include <pthread.h>

static void register_architecture(void)
{
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64Target();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64AsmPrinter();
}

struct scl_target scl_target_describe(struct scl_unit *unit, const struct scl_cpu *cpu)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, register_architecture);
    return (struct scl_target){
        .triple = "aarch64-unknown-linux-gnu",
        .cpu = "generic",
        .features = scl_unit_format(unit, "+neon%s%s", cpu->features[0] ? "," : "", cpu->features),
        .costs = &scl_costs_default,
        .vector_bits = 128,
        .vector_registers = 32,
        .has_fma = true,
        .converts_longs = true,
    };
}

/* NEON's has only 8 bits, and is not used. */
LLVMValueRef scl_target_estimate_inverse_root(struct scl_unit *unit, const struct scl_target *target,
                                              LLVMValueRef vector)
{
    (void)unit, (void)target;
    return LLVMConstNull(LLVMTypeOf(vector));
}

const char *scl_target_sleef_suffix(const struct scl_target *target, unsigned bits)
{
    (void)target;
    return bits ? "advsimd" : "purecfma";
}
