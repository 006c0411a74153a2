/* The linker's --wrap sends the driver's allocations here. */
#include "tests/shortage/failing.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static atomic_long countdown;

void fail_allocation(long number)
{
    countdown = number;
}

bool has_failed(void)
{
    return countdown <= 0;
}

static bool fails(void)
{
    if (--countdown != 0)
        return false;
    errno = ENOMEM;
    return true;
}

// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses): the linker chooses these names.
#define WRAP(type, name, failure, parameters, ...)                                                                     \
    type __real_##name parameters;                                                                                     \
    type __wrap_##name parameters                                                                                      \
    {                                                                                                                  \
        return fails() ? failure : __real_##name(__VA_ARGS__);                                                         \
    }

WRAP(void *, malloc, NULL, (size_t bytes), bytes)
WRAP(void *, calloc, NULL, (size_t count, size_t bytes), count, bytes)
WRAP(void *, realloc, NULL, (void *old, size_t bytes), old, bytes)
WRAP(void *, reallocarray, NULL, (void *old, size_t count, size_t bytes), old, count, bytes)
WRAP(void *, aligned_alloc, NULL, (size_t alignment, size_t bytes), alignment, bytes)
WRAP(char *, strdup, NULL, (const char *text), text)
WRAP(char *, strndup, NULL, (const char *text, size_t bytes), text, bytes)
WRAP(int, vasprintf, -1, (char **text, const char *format, va_list arguments), text, format, arguments)
WRAP(void *, tsearch, NULL, (const void *key, void **tree, comparison_fn_t compare), key, tree, compare)
WRAP(void *, mmap, MAP_FAILED, (void *at, size_t bytes, int access, int flags, int file, off_t offset), at, bytes,
     access, flags, file, offset)
WRAP(FILE *, open_memstream, NULL, (char **text, size_t *bytes), text, bytes)
WRAP(FILE *, fopen, NULL, (const char *path, const char *mode), path, mode)
WRAP(int, pthread_create, EAGAIN,
     (pthread_t * thread, const pthread_attr_t *attributes, void *(*function)(void *), void *argument), thread,
     attributes, function, argument)

int __wrap_asprintf(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = __wrap_vasprintf(text, format, arguments);
    va_end(arguments);
    return length;
}
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
