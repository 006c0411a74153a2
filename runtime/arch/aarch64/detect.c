/* Asks the kernel what the processor can do. */
#include "runtime/arch/arch.h"

#include "abi/count.h"

#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

static const struct {
    const char *name;
    unsigned long bits;
} features[] = {
    {"lse", HWCAP_ATOMICS},
    {"fullfp16", HWCAP_FPHP | HWCAP_ASIMDHP},
    {"dotprod", HWCAP_ASIMDDP},
};

/* SOFTCL_CPU's levels are x86-64's. Any of them leaves only the baseline. */
void scl_arch_detect(struct scl_processor *processor, enum scl_cpu_setting level)
{
    *processor = (struct scl_processor){.vector_bytes = 16, .name = "AArch64 CPU"};
    unsigned long found = level ? 0 : getauxval(AT_HWCAP);
    char *text = processor->cpu.features;
    for (size_t i = 0; i < SCL_COUNT(features); i++) {
        size_t used = strlen(text);
        if ((found & features[i].bits) == features[i].bits)
            snprintf(text + used, sizeof processor->cpu.features - used, "%s+%s", used ? "," : "", features[i].name);
    }
}

void scl_arch_assume_level(struct scl_cpu *cpu, enum scl_cpu_setting level)
{
    (void)level;
    *cpu = (struct scl_cpu){0};
}
