/* Files of conformance results: one is refused, or can be merged, compared and shown in every form. */
#include "tools/cts/results.h"
#include "tests/fuzz/target.h"
#include "tools/cts/report.h"

#include <setjmp.h>
#include <stddef.h>
#include <sys/mman.h>
#include <unistd.h>

static jmp_buf refused;

/* The command refuses by ending, and so frees nothing. What Jansson allocates is therefore freed here, all at once. */
static struct block {
    struct block *older;
    max_align_t bytes[];
} *newest;

static void *allocate(size_t bytes)
{
    struct block *block = malloc(sizeof *block + bytes);
    block->older = newest;
    newest = block;
    return block->bytes;
}

static void keep(void *bytes)
{
    (void)bytes;
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker chooses these names.
char *__real_json_dumps(const json_t *value, size_t flags);

/* Its caller frees the text. */
char *__wrap_json_dumps(const json_t *value, size_t flags)
{
    const char *text = __real_json_dumps(value, flags);
    return text ? strdup(text) : NULL;
}

void __wrap_scl_command_fail(const char *format, ...)
{
    (void)format;
    longjmp(refused, 1);
}
// NOLINTEND(bugprone-reserved-identifier)

static void show(char *path)
{
    const json_t *results = scl_results_load(path), *differences = scl_results_compare(results, results);
    scl_report_text(sink(), results, differences, "logs");
    scl_report_junit(sink(), results, differences);
    scl_report_html(sink(), results, differences);
    scl_report_text(sink(), scl_results_merge((char *[]){path, path}, 2), NULL, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int file = memfd_create("results", MFD_CLOEXEC);
    require(write(file, data, size) == (ssize_t)size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    json_set_alloc_funcs(allocate, keep);
    if (!setjmp(refused))
        show(path);
    for (struct block *older; newest; newest = older) {
        older = newest->older;
        free(newest);
    }
    close(file);
    return 0;
}
