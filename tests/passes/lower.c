/* lower FILE.cl [WORD...]: compiles the kernel `k` without a driver, and prints the remarks, each step's IR and the
 * rivals.
 *
 * The words choose the variant and the CPU, which need not be this machine's. With step=PHASE/NAME it stops there and
 * prints only that step's IR. skip=PHASE/NAME switches a step off. FILE.ll is IR on which to run that step alone.
 */
#include "abi/job.h"

#include <dlfcn.h>
#include <err.h>
#include <inttypes.h>
#include <stdio.h>

static const struct {
    const char *word;
    uint32_t flags;
    const char *features;
} words[] = {
    {"hot", SCL_VARIANT_OPTIMISED | SCL_VARIANT_DISJOINT_BUFFERS | SCL_VARIANT_SMALL_OBJECTS, NULL},
    {"long-walks", SCL_VARIANT_LONG_WALKS, NULL},
    {"in-step", SCL_VARIANT_IN_STEP, NULL},
    {"uncached", SCL_VARIANT_UNCACHED, NULL},
    {"large-rows", SCL_VARIANT_LARGE_ROWS, NULL},
    {"short-rows", SCL_VARIANT_SHORT_ROWS, NULL},
    {"columns", SCL_VARIANT_COLUMNS, NULL},
    {"joined-items", SCL_VARIANT_COLUMNS | SCL_VARIANT_JOINED_ITEMS, NULL},
    {"confined", SCL_VARIANT_CONFINED | SCL_VARIANT_ZEROED, NULL},
    {"checked", SCL_VARIANT_CHECKED, NULL},
    {"screen", SCL_VARIANT_CHECKED | SCL_VARIANT_SCREEN, NULL},
    {"only-bounds", SCL_VARIANT_ONLY_BOUNDS, NULL},
    {"debugged", SCL_VARIANT_DEBUG, NULL},
    {"lines", SCL_VARIANT_LINES, NULL},
    {"counted", SCL_VARIANT_LINES | SCL_VARIANT_COUNTED, NULL},
    {"shuffled", SCL_VARIANT_SHUFFLED, NULL},
    {"sse2", 0, "+sse2"},
    {"avx2", 0, "+avx2,+fma,+f16c"},
    {"avx512", 0, "+avx2,+fma,+f16c,+avx512f,+avx512vl,+avx512bw,+avx512dq"},
};

static struct scl_record compile, generate;
static unsigned language = 120;

static bool apply_to_jobs(const char *word)
{
    if (!strncmp(word, "step=", strlen("step=")))
        scl_record_add_text(&generate, SCL_TAG_STEP, word + strlen("step="));
    else if (!strncmp(word, "skip=", strlen("skip=")))
        scl_record_add_text(&generate, SCL_TAG_SKIP, word + strlen("skip="));
    else if (!strcmp(word, "cl2"))
        language = 200;
    else
        return false;
    return true;
}

static void apply(const char *word, struct scl_variant_key *variant, struct scl_cpu *cpu)
{
    uint32_t *size = variant->local_size;
    struct scl_gang *gang = &variant->gang;
    /* NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): the tests' own numbers. */
    if (sscanf(word, "local=%u,%u,%u", size, size + 1, size + 2) == 3 ||
        sscanf(word, "usable=%u,%u", &variant->usable_width, &variant->usable_height) == 2 ||
        sscanf(word, "choices=%u", &variant->choices) == 1 || sscanf(word, "choices=%u", &variant->choices) == 1 ||
        sscanf(word, "gang=%u,%u,%u", &gang->lanes, &gang->interleave, &gang->layout) == 3)
        return;
    if (sscanf(word, "known=%" SCNu64 ",%" SCNu64, &variant->known[0].index, &variant->known[0].value) == 2) {
        variant->known_count = 1;
        return;
    }
    /* NOLINTEND(bugprone-unchecked-string-to-number-conversion) */
    if (!strcmp(word, "scalar")) {
        variant->engine = SCL_ENGINE_SCALAR;
        return;
    }
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (!strcmp(word, words[i].word)) {
            variant->flags |= words[i].flags;
            if (words[i].features)
                snprintf(cpu->features, sizeof cpu->features, "%s", words[i].features);
            return;
        }
    errx(2, "unknown word %s", word);
}

static struct scl_bytes run(const struct scl_record *job, struct scl_record *result)
{
    void *library = dlopen(COMPILER_LIBRARY, RTLD_NOW);
    if (!library)
        errx(2, "%s", dlerror());
    ((scl_compiler_entry *)dlsym(library, "scl_compiler_run"))(scl_record_bytes(job), result);
    if (!scl_record_number(scl_record_bytes(result), SCL_TAG_SUCCEEDED))
        errx(1, "%s", scl_record_text(scl_record_bytes(result), SCL_TAG_LOG));
    return scl_record_bytes(result);
}

static void add_program(const char *path)
{
    static char text[1 << 20];
    static struct scl_record compiled;
    if (!strcmp(strrchr(path, '.'), ".ll")) {
        FILE *file = fopen(path, "r");
        if (!file)
            err(2, "%s", path);
        scl_record_add(&generate, SCL_TAG_IR, text, fread(text, 1, sizeof text, file));
        fclose(file);
        return;
    }
    snprintf(text, sizeof text, "#include \"%s\"\n", path);
    scl_record_add_number(&compile, SCL_TAG_KIND, SCL_JOB_COMPILE);
    scl_record_add_number(&compile, SCL_TAG_EXECUTABLE, 1);
    scl_record_add_number(&compile, SCL_TAG_LANGUAGE, language);
    scl_record_add_number(&compile, SCL_TAG_DEVICE_VERSION, language);
    scl_record_add_text(&compile, SCL_TAG_FEATURE, "__opencl_c_images");
    scl_record_add_text(&compile, SCL_TAG_FEATURE, "cl_khr_fp64");
    scl_record_add_text(&compile, SCL_TAG_FEATURE, "cl_khr_subgroups");
    scl_record_add_text(&compile, SCL_TAG_FEATURE, "__opencl_c_work_group_collective_functions");
    if (language >= 200) {
        scl_record_add_text(&compile, SCL_TAG_FEATURE, "__opencl_c_generic_address_space");
        scl_record_add_text(&compile, SCL_TAG_FEATURE, "__opencl_c_atomic_scope_device");
    }
    scl_record_add_text(&compile, SCL_TAG_SOURCE, text);
    struct scl_bytes bitcode = scl_record_find(run(&compile, &compiled), SCL_TAG_BITCODE);
    scl_record_add(&generate, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
}

static void print_rivals(const struct scl_rivals *rivals)
{
    for (const struct scl_rival *rival = rivals->list; rival < rivals->list + rivals->count; rival++)
        printf("rival: gang=%u,%u,%u choices=%u\n", rival->gang.lanes, rival->gang.interleave, rival->gang.layout,
               rival->choices);
}

int main(int argc, char **argv)
{
    static struct scl_record generated;
    struct scl_variant_key variant = {0};
    struct scl_cpu cpu = {0};
    if (argc < 2 || !strchr(argv[1], '.'))
        errx(2, "usage: lower FILE.cl|FILE.ll [WORD...]");
    apply("avx512", &variant, &cpu);
    for (int i = 2; i < argc; i++)
        if (!apply_to_jobs(argv[i]))
            apply(argv[i], &variant, &cpu);
    if (language >= 200)
        variant.sub_group_size = 16;
    if (variant.flags & (SCL_VARIANT_CHECKED | SCL_VARIANT_DEBUG | SCL_VARIANT_LINES)) {
        scl_record_add_text(&compile, SCL_TAG_SAVED_FOLDER, ".");
        scl_record_add_text(&compile, SCL_TAG_SAVED_NAME, "program.cl");
    }

    scl_record_add_number(&generate, SCL_TAG_KIND, SCL_JOB_GENERATE);
    scl_record_add_text(&generate, SCL_TAG_NAME, "k");
    scl_record_add(&generate, SCL_TAG_VARIANT, &variant, sizeof variant);
    scl_record_add(&generate, SCL_TAG_CPU, &cpu, sizeof cpu);
    scl_record_add_number(&generate, SCL_TAG_DUMP, 1);
    scl_record_add_number(&generate, SCL_TAG_VERIFY, 1);
    add_program(argv[1]);
    struct scl_bytes result = run(&generate, &generated);
    printf("%s%s", scl_record_text(result, SCL_TAG_REMARKS), scl_record_text(result, SCL_TAG_DUMP));
    print_rivals((const void *)scl_record_find(result, SCL_TAG_RIVALS).data);
}
