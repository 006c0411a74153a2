/* Input past the compiler's limits fails its build and says why, under a cap on memory and time. */
#include "abi/job.h"
#include "tests/api/support.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#define HEAD "kernel void k(global int *p) { "

/* `before`, `open` so many times, `middle`, `close` as often, and `after`. */
static char *nest(size_t depth, const char *before, const char *open, const char *middle, const char *close,
                  const char *after)
{
    char *text = malloc(strlen(before) + depth * (strlen(open) + strlen(close)) + strlen(middle) + strlen(after) + 1);
    char *end = stpcpy(text, before);
    for (size_t i = 0; i < depth; i++)
        end = stpcpy(end, open);
    end = stpcpy(end, middle);
    for (size_t i = 0; i < depth; i++)
        end = stpcpy(end, close);
    stpcpy(end, after);
    return text;
}

static cl_program make_nest(size_t depth, const char *before, const char *open, const char *middle, const char *close,
                            const char *after)
{
    char *source = nest(depth, before, open, middle, close, after);
    cl_program program = make_program(source);
    free(source);
    return program;
}

static void assert_too_much(cl_program program, const char *reason)
{
    cap_memory((size_t)1536 << 20);
    assert_ok(setrlimit(RLIMIT_CPU, &(struct rlimit){30, 30}));
    assert_build_fails(program, "", reason);
    assert_ok(clReleaseProgram(program));
    make_kernel(HEAD "}");
}

static void assert_gives(cl_program program, int result)
{
    assert_ok(clBuildProgram(program, 0, NULL, "", NULL, NULL));
    assert_int_equal(result_of(program, "k"), result);
}

TEST(what_generators_write_is_within_the_limits)
{
    assert_gives(make_nest(5000, HEAD "*p = ", "1 + ", "*p", "", "; }"), 5000);
    assert_gives(make_nest(2000, HEAD, "if (*p) *p = 1; else ", "*p = 2;", "", " }"), 2);
    assert_gives(make_nest(100000, "constant int t[] = {", "-3,\n", "0};", "", HEAD "*p = t[*p]; }"), -3);
    assert_gives(make_nest(40000, "void f(void) {", "{}\n", "}", "", HEAD "*p = 4; }"), 4);
}

/* `before`, so many items that each hold their number, and `after`. */
static cl_program make_list(const char *before, const char *prefix, const char *suffix, const char *after)
{
    char *source;
    size_t bytes;
    FILE *text = open_memstream(&source, &bytes);
    fputs(before, text);
    for (int i = 0; i < 40000; i++)
        fprintf(text, "%s%d%s,\n", prefix, i, suffix);
    fputs(after, text);
    fclose(text);
    cl_program program = make_program(source);
    free(source);
    return program;
}

TEST(a_flat_list_is_no_chain)
{
    assert_gives(make_list("constant int *constant t = (constant int[]){", "-", "", "};" HEAD "*p = t[*p + 9]; }"), -9);
    assert_gives(make_list(HEAD "*p = ((int[][1]){", "{", "}", "})[*p + 7][0]; }"), 7);
    assert_gives(make_list("enum {", "E", "", "};" HEAD "*p = E39999; }"), 39999);
    assert_gives(make_list("typedef enum named {", "E", " = 1 + 2", "} e;" HEAD "*p = E5; }"), 3);
    assert_gives(make_list("static constant uint ", "c", " = 4", "last = 1;" HEAD "*p = c8; }"), 4);
    cl_program braces = make_list("constant int t[]{", "", "", "};" HEAD "*p = t[*p + 6]; }");
    assert_ok(clBuildProgram(braces, 0, NULL, "-cl-std=CLC++", NULL, NULL));
    assert_int_equal(result_of(braces, "k"), 6);
}

TEST(a_source_or_a_header_that_is_too_large)
{
    assert_too_much(make_nest(4 << 20, "", "/* a comment. */", "", "", ""), "exceed 64 MiB");
    char path[] = "/tmp/softcl-limits-XXXXXX", source[64];
    int file = mkstemp(path);
    unlink(path);
    assert_ok(ftruncate(file, (off_t)1 << 36));
    snprintf(source, sizeof source, "#include \"/proc/%d/fd/%d\"", getpid(), file);
    assert_too_much(make_program(source), "exceed 64 MiB");
}

TEST(nesting_of_every_kind)
{
    enum { DEPTH = 1000000 };
    assert_too_much(make_nest(DEPTH, HEAD "*p = ", "(\n", "1", ")", "; }"), "nesting level");
    assert_too_much(make_nest(DEPTH, HEAD "*p = ", "-\n", "1", "", "; }"), "nested");
    assert_too_much(make_nest(DEPTH, HEAD "*p = ", "(int)\n", "1", "", "; }"), "nested");
    assert_too_much(make_nest(DEPTH, HEAD "*p = ", "sizeof\n", "1", "", "; }"), "nested");
    assert_too_much(make_nest(DEPTH, HEAD "*p = ", "*p ? 1 :\n", "1", "", "; }"), "nested");
    assert_too_much(make_nest(DEPTH, HEAD, "do\n", ";", "while (0);", "}"), "nested");
    assert_too_much(make_nest(DEPTH, HEAD, "if (*p) {} else\n", ";", "", "}"), "nested");
    assert_too_much(make_nest(DEPTH, "int ", "*\n", "p;", "", ""), "nested");
    assert_too_much(make_nest(DEPTH, "#if ", "(", "1", ")", "\n#endif"), "nested");
    assert_too_much(make_nest(DEPTH, "#define M(x) x\n", "M(", "1", ")", ""), "macro");
}

TEST(chains_that_only_later_passes_recurse_over)
{
    assert_too_much(make_nest(1000000, HEAD "*p = ", "1 +\n", "1", "", "; }"), "32768 operators");
    assert_too_much(make_nest(1000000, HEAD, "p,\n", "1", "", "; }"), "32768 operators");
}

#define SIXTEEN(x) x x x x x x x x x x x x x x x x

TEST(an_argument_that_multiplies)
{
    assert_too_much(make_nest(12, "#define A(x)" SIXTEEN(" x") "\n", "A(", ";", ")", ""), "limit on tokens");
}

TEST(a_name_that_doubles)
{
    assert_too_much(make_nest(60, "#define P(x) x##x\n#define D(x) P(x)\n", "D(", "a", ")", ""), "limit on tokens");
}

#define LEVEL(name, lower) "#define " name SIXTEEN(" " lower) "\n"
#define LEVELS                                                                                                         \
    LEVEL("B", "A")                                                                                                    \
    LEVEL("C", "B") LEVEL("D", "C") LEVEL("E", "D") LEVEL("F", "E") LEVEL("G", "F") LEVEL("H", "G") LEVEL("I", "H")

TEST(macros_that_give_too_much)
{
    assert_too_much(make_program("#define A" SIXTEEN(" ;") "\n" LEVELS HEAD "I }"), "16777216 tokens");
}

TEST(macros_that_give_nothing_for_too_long)
{
    assert_too_much(make_program("#define A\n" LEVELS "I"), "preprocessor's work");
}

TEST(a_file_that_includes_itself)
{
    cl_program header = make_program("#include \"again.h\"\n#include \"again.h\"\n");
    assert_refused(CL_COMPILE_PROGRAM_FAILURE, "nested too deeply",
                   clCompileProgram(header, 0, NULL, "", 1, &header, (const char *[]){"again.h"}, NULL, NULL));
}

TEST(variables_that_are_too_large)
{
    assert_too_much(make_program(HEAD "int a[1L << 40]; *p = a[*p]; }"), "256 MiB of private memory");
    assert_too_much(make_program("constant int a[1 << 30] = {1};" HEAD "*p = a[*p]; }"), "constants exceed 256 MiB");
}

TEST(a_module_that_is_too_large)
{
    enum { WORDS = 17 << 20, NO_OPERATION = 1 << 16 };
    cl_uint *words = malloc(WORDS * sizeof *words);
    for (size_t i = 0; i < WORDS; i++)
        words[i] = NO_OPERATION;
    words[0] = 0x07230203;
    cl_program program = clCreateProgramWithIL(context, words, WORDS * sizeof *words, NULL);
    free(words);
    assert_too_much(program, "exceeds 64 MiB");
}

TEST(running_out_of_memory_within_the_limits_fails_only_that_build, "SOFTCL_COMPILER=library")
{
    make_kernel(HEAD "}");
    cl_program program = make_nest(5, "#define A(x)" SIXTEEN(" x") "\n", "A(", "; ; ; ; ; ; ; ;", ")", "");
    cap_memory(SCL_COMPILER_STACK_BYTES + (64 << 20));
    assert_build_fails(program, "", "the compiler gave up: out of memory");
    cap_memory(SIZE_MAX);
    assert_gives(make_program(HEAD "*p = 2; }"), 2);
}
