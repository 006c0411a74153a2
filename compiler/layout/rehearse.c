/* rehearse ORDER < SYMBOLS: a step of the build, on x86-64. It compiles a few kernels, and writes to ORDER the names of
 * the functions that ran, earliest first. SYMBOLS is what `nm` says of this program.
 *
 * A compilation runs a tenth of LLVM's code, but from nearly every page. With those functions linked side by side, the
 * compiler starts in less than half the memory.
 */
#include "abi/job.h"

#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>

enum { BREAKPOINT = 0xcc };

/* In the order of their addresses. */
static struct function {
    unsigned char *start;
    char *name;
    unsigned char first_byte;
} *functions;
static size_t function_count;

static struct function **called;
static size_t called_count;

/* Runs once for each function. It may call nothing that has a breakpoint. */
static void note_call(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    uintptr_t address = (uintptr_t)--((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
    size_t low = 0;
    for (size_t high = function_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        *((uintptr_t)functions[middle].start <= address ? &low : &high) = middle;
    }
    *functions[low].start = functions[low].first_byte;
    called[called_count++] = &functions[low];
}

static void read_symbols(void)
{
    struct scl_record table = {0};
    struct function function = {0};
    for (char kind; scanf("%p %c %ms", (void **)&function.start, &kind, &function.name) == 3;) {
        if (!strchr("tTW", kind) || (uintptr_t)function.start == (uintptr_t)note_call)
            continue;
        function.first_byte = *function.start;
        scl_record_append(&table, (struct scl_bytes){(const char *)&function, sizeof function});
    }
    functions = (struct function *)table.data;
    function_count = table.size / sizeof function;
    called = (struct function **)calloc(function_count + 1, sizeof *called);
    if (table.failed || !called || !function_count)
        errx(1, "cannot read the symbols");
}

/* This comes before LLVM's own constructors, which run at every start too. */
__attribute__((constructor(101))) static void set_breakpoints(void)
{
    read_symbols();
    unsigned char *first = functions->start - (uintptr_t)functions->start % (uintptr_t)getpagesize();
    size_t bytes = (size_t)(functions[function_count - 1].start - first) + 1;
    /* NOLINTNEXTLINE(clang-analyzer-security.MmapWriteExec): the breakpoints are taken out as the code runs. */
    if (mprotect(first, bytes, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
        warn("the compiler's functions stay in no order, because code cannot be changed");
        return;
    }
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = note_call, .sa_flags = SA_SIGINFO}, NULL);
    for (size_t i = 0; i < function_count; i++)
        *functions[i].start = BREAKPOINT;
}

static struct scl_bytes run(const struct scl_record *job, struct scl_record *result)
{
    scl_compiler_run(scl_record_bytes(job), result);
    if (!scl_record_number(scl_record_bytes(result), SCL_TAG_SUCCEEDED))
        errx(1, "%s", scl_record_text(scl_record_bytes(result), SCL_TAG_LOG));
    return scl_record_bytes(result);
}

static void compile(const char *source, uint32_t flags, const struct scl_cpu *cpu)
{
    struct scl_record front = {0}, portable = {0}, back = {0}, native = {0};
    scl_record_add_number(&front, SCL_TAG_KIND, SCL_JOB_COMPILE);
    scl_record_add_number(&front, SCL_TAG_EXECUTABLE, true);
    scl_record_add_number(&front, SCL_TAG_LANGUAGE, 120);
    scl_record_add_number(&front, SCL_TAG_DEVICE_VERSION, 120);
    scl_record_add_text(&front, SCL_TAG_SOURCE, source);
    struct scl_bytes bitcode = scl_record_find(run(&front, &portable), SCL_TAG_BITCODE);

    const struct scl_variant_key variant = {.engine = SCL_ENGINE_VECTOR, .flags = flags};
    scl_record_add_number(&back, SCL_TAG_KIND, SCL_JOB_GENERATE);
    scl_record_add_text(&back, SCL_TAG_NAME, "k");
    scl_record_add(&back, SCL_TAG_VARIANT, &variant, sizeof variant);
    scl_record_add(&back, SCL_TAG_CPU, cpu, sizeof *cpu);
    scl_record_add(&back, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
    run(&back, &native);
    free(front.data);
    free(portable.data);
    free(back.data);
    free(native.data);
}

int main(int argc, char **argv)
{
    static const char straight[] = "kernel void k(global float *y, global const int *x, float a, int n)\n"
                                   "{ size_t i = get_global_id(0); if (i < n) y[i] += a * (x[i] + 1); }";
    static const char looping[] = "#define TILE 64\n"
                                  "typedef struct { float4 at; uchar kind; } point;\n"
                                  "float gap(float4 a, float4 b) { return exp(-sqrt(dot(a - b, a - b))); }\n"
                                  "kernel void k(global point *points, global uint *bins, constant int *rounds)\n"
                                  "{ local float4 tile[TILE]; float sums[4] = {0}; uint me = get_local_id(0);\n"
                                  "  for (int i = 0; i < *rounds; i++) {\n"
                                  "    tile[me] = points[i * TILE + me].at; barrier(CLK_LOCAL_MEM_FENCE);\n"
                                  "    for (uint j = me; j; j >>= 1) sums[j % 4] += gap(tile[j], tile[me ^ j]); }\n"
                                  "  atomic_inc(bins + clamp(convert_int(sums[me & 3] / 3), 0, 9)); }";
    static const struct scl_cpu cpus[] = {{.features = "+avx2,+fma,+f16c"},
                                          {.features = "+avx2,+fma,+f16c,+avx512f,+avx512vl,+avx512bw,+avx512dq"}};
    for (size_t i = 0; i < 2; i++)
        compile(straight, SCL_VARIANT_SHORT_LIVED, &cpus[i]);
    for (size_t i = 0; i < 4; i++)
        compile(looping, i < 2 ? 0 : SCL_VARIANT_OPTIMISED, &cpus[i % 2]);

    FILE *order = argc == 2 ? fopen(argv[1], "we") : NULL;
    for (size_t i = 0; order && i < called_count; i++)
        fprintf(order, "%s\n", called[i]->name);
    if (!order || fclose(order) != 0)
        err(1, "cannot write the order");
    return 0;
}
