/* Asks the processor what it can do. */
#include "runtime/arch/arch.h"

#include "abi/count.h"

#include <cpuid.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The words of CPUID's answers that hold the features. */
enum word { BASIC_ECX, STRUCTURED_EBX, STRUCTURED_ECX, STRUCTURED_EDX, EXTENDED_ECX, WORD_COUNT };

/* In LLVM a feature turns on those that it builds on, so it counts only when they were found too: a hypervisor may
 * hide any one of them. */
static const struct feature {
    const char *name;
    enum scl_cpu_setting level;
    enum word word;
    unsigned bit;
    const char *needs;
} features[] = {
    {"sse3", SCL_CPU_SSE4_2, BASIC_ECX, bit_SSE3, NULL},
    {"ssse3", SCL_CPU_SSE4_2, BASIC_ECX, bit_SSSE3, "sse3"},
    {"sse4.1", SCL_CPU_SSE4_2, BASIC_ECX, bit_SSE4_1, "ssse3"},
    {"sse4.2", SCL_CPU_SSE4_2, BASIC_ECX, bit_SSE4_2, "sse4.1"},
    {"popcnt", SCL_CPU_SSE4_2, BASIC_ECX, bit_POPCNT, NULL},
    {"cx16", SCL_CPU_SSE4_2, BASIC_ECX, bit_CMPXCHG16B, NULL},
    {"avx", SCL_CPU_AVX2, BASIC_ECX, bit_AVX, "sse4.2"},
    {"f16c", SCL_CPU_AVX2, BASIC_ECX, bit_F16C, "avx"},
    {"fma", SCL_CPU_AVX2, BASIC_ECX, bit_FMA, "f16c"},
    {"avx2", SCL_CPU_AVX2, STRUCTURED_EBX, bit_AVX2, "fma"},
    {"bmi", SCL_CPU_AVX2, STRUCTURED_EBX, bit_BMI, NULL},
    {"bmi2", SCL_CPU_AVX2, STRUCTURED_EBX, bit_BMI2, NULL},
    {"lzcnt", SCL_CPU_AVX2, EXTENDED_ECX, bit_LZCNT, NULL},
    {"movbe", SCL_CPU_AVX2, BASIC_ECX, bit_MOVBE, NULL},
    {"avx512f", SCL_CPU_AVX512, STRUCTURED_EBX, bit_AVX512F, "avx2"},
    {"avx512cd", SCL_CPU_AVX512, STRUCTURED_EBX, bit_AVX512CD, "avx512f"},
    {"avx512dq", SCL_CPU_AVX512, STRUCTURED_EBX, bit_AVX512DQ, "avx512f"},
    {"avx512vl", SCL_CPU_AVX512, STRUCTURED_EBX, bit_AVX512VL, "avx512dq"},
    {"avx512bw", SCL_CPU_AVX512, STRUCTURED_EBX, bit_AVX512BW, "avx512vl"},
    {"avx512ifma", SCL_CPU_AVX512, STRUCTURED_EBX, bit_AVX512IFMA, "avx512bw"},
    {"avx512vbmi", SCL_CPU_AVX512, STRUCTURED_ECX, bit_AVX512VBMI, "avx512bw"},
    {"avx512vbmi2", SCL_CPU_AVX512, STRUCTURED_ECX, bit_AVX512VBMI2, "avx512bw"},
    {"avx512vnni", SCL_CPU_AVX512, STRUCTURED_ECX, bit_AVX512VNNI, "avx512bw"},
    {"avx512bitalg", SCL_CPU_AVX512, STRUCTURED_ECX, bit_AVX512BITALG, "avx512bw"},
    {"avx512vpopcntdq", SCL_CPU_AVX512, STRUCTURED_ECX, bit_AVX512VPOPCNTDQ, "avx512bw"},
    {"gfni", SCL_CPU_AVX512, STRUCTURED_ECX, bit_GFNI, "avx512bw"},
    {"avx512fp16", SCL_CPU_AVX512, STRUCTURED_EDX, bit_AVX512FP16, "avx512bw"},
};

enum { FEATURE_COUNT = SCL_COUNT(features) };

/* The highest level whose registers the operating system saves. */
static enum scl_cpu_setting enabled_level(unsigned basic_ecx)
{
    enum { YMM_STATE = 0x06, ZMM_STATE = 0xe6 };
    if (!(basic_ecx & bit_OSXSAVE))
        return SCL_CPU_SSE4_2;
    unsigned state, high;
    __asm__("xgetbv" : "=a"(state), "=d"(high) : "c"(0));
    if ((state & ZMM_STATE) == ZMM_STATE)
        return SCL_CPU_AVX512;
    return (state & YMM_STATE) == YMM_STATE ? SCL_CPU_AVX2 : SCL_CPU_SSE4_2;
}

static bool was_found(const bool found[FEATURE_COUNT], const char *name)
{
    for (unsigned i = 0; i < FEATURE_COUNT; i++)
        if (!strcmp(features[i].name, name))
            return found[i];
    return false;
}

static void add_feature(struct scl_cpu *cpu, const struct feature *feature)
{
    size_t used = strlen(cpu->features);
    snprintf(cpu->features + used, sizeof cpu->features - used, "%s+%s", used ? "," : "", feature->name);
}

static void read_name(struct scl_processor *processor)
{
    unsigned brand[13] = {0};
    for (size_t i = 0; i < 3; i++)
        __get_cpuid(0x80000002 + i, &brand[4 * i], &brand[4 * i + 1], &brand[4 * i + 2], &brand[4 * i + 3]);
    const char *name = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(name);
    while (length > 0 && name[length - 1] == ' ')
        length--;
    snprintf(processor->name, sizeof processor->name, "%.*s", length ? length : INT_MAX, length ? name : "x86-64 CPU");
}

void scl_arch_detect(struct scl_processor *processor, enum scl_cpu_setting level)
{
    unsigned words[WORD_COUNT] = {0}, unused;
    __get_cpuid(1, &unused, &unused, &words[BASIC_ECX], &unused);
    __get_cpuid_count(7, 0, &unused, &words[STRUCTURED_EBX], &words[STRUCTURED_ECX], &words[STRUCTURED_EDX]);
    __get_cpuid(0x80000001, &unused, &unused, &words[EXTENDED_ECX], &unused);
    enum scl_cpu_setting enabled = enabled_level(words[BASIC_ECX]);
    if (level == SCL_CPU_ANY || level > enabled)
        level = enabled;

    *processor = (struct scl_processor){0};
    bool found[FEATURE_COUNT] = {0};
    for (unsigned i = 0; i < FEATURE_COUNT; i++) {
        const struct feature *feature = &features[i];
        found[i] = feature->level <= level && (words[feature->word] & feature->bit) &&
                   (!feature->needs || was_found(found, feature->needs));
        if (found[i])
            add_feature(&processor->cpu, feature);
    }
    processor->vector_bytes = was_found(found, "avx512bw") ? 64 : was_found(found, "avx2") ? 32 : 16;
    read_name(processor);
}

void scl_arch_assume_level(struct scl_cpu *cpu, enum scl_cpu_setting level)
{
    /* What follows AVX-512's byte and word instructions in the table is optional at that level. */
    if (level == SCL_CPU_AVX512 && strstr(cpu->features, "+avx512bw"))
        return;
    *cpu = (struct scl_cpu){0};
    for (const struct feature *feature = features; feature->level <= level && !strstr(cpu->features, "+avx512bw");
         feature++)
        add_feature(cpu, feature);
}
