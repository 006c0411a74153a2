/* What the compiler needs to know about the CPU. Each folder under compiler/arch/ implements this. */
#pragma once

#include "abi/variant.h"
#include "compiler/arch/costs.h"
#include "compiler/ir/unit.h"

#include <llvm-c/TargetMachine.h>

#define SCL_CACHE_LINE_BYTES 64

struct scl_target {
    const char *triple, *cpu, *features; /* As LLVM names them. */
    const struct scl_costs *costs;
    unsigned vector_bits, vector_registers;
    /* The narrowest elements that can be loaded and stored under a mask, or 0 if none can. */
    unsigned masked_element_bytes;
    /* Memory can be read in aligned pages of this size or not at all. 0 if there may be finer guards, such as tags. */
    unsigned page_bytes;
    /* The intrinsic that picks 32-bit words from whole registers, by a vector of indices that wrap round. It takes
     * the first register, the indices, and then the second register if there is one. */
    struct scl_permute {
        const char *name; /* NULL if the CPU has none. */
        unsigned vectors;
    } permute;
    unsigned estimate_bits; /* As __scl_bits_of_estimate gives them. */
    bool has_fma, has_gather, has_scatter, has_mask_registers;
    bool shuffles_within_halves;   /* One instruction cannot both take two sources and cross the halves of a vector. */
    bool converts_longs;           /* Vectors of them, to double. */
    bool narrows_products_wrongly; /* A fault of LLVM's, which backend/factors.c describes. */
};

/* Also registers the architecture with LLVM, the first time. */
struct scl_target scl_target_describe(struct scl_unit *unit, const struct scl_cpu *cpu);

/* Emits __scl_estimate_inverse_root for a vector of floats that fills a register. Requires: estimate_bits is not 0. */
LLVMValueRef scl_target_estimate_inverse_root(struct scl_unit *unit, const struct scl_target *target,
                                              LLVMValueRef vector);

/* SLEEF's names end in the instruction set that they use. `bits` is 0 for a scalar function, or from 128 up to
 * vector_bits. */
const char *scl_target_sleef_suffix(const struct scl_target *target, unsigned bits);
