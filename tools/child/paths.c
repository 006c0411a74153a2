/* Stands in for the C library's functions through which Clang finds a header. The program exports them. */
#undef _FORTIFY_SOURCE

#include "tools/child/paths.h"

#include "abi/count.h"

#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

static const char *application;

void scl_paths_borrow(const char *process)
{
    application = process;
}

static const char *translate(const char *path, char room[PATH_MAX])
{
    static const char *const aliases[][2] = {
        {"/proc/self", ""}, {"/proc/thread-self", ""}, {"/dev/fd", "/fd"}, {"/dev/stdin", "/fd/0"}};
    for (size_t i = 0; application && i < SCL_COUNT(aliases); i++) {
        size_t length = strlen(aliases[i][0]);
        if (strncmp(path, aliases[i][0], length) == 0 && (path[length] == '/' || !path[length]) &&
            snprintf(room, PATH_MAX, "/proc/%s%s%s", application, aliases[i][1], path + length) < PATH_MAX)
            return room;
    }
    return path;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the library's names are reserved.

EXPORTED int open(const char *path, int flags, ...)
{
    va_list arguments;
    va_start(arguments, flags);
    mode_t mode = flags & O_CREAT ? va_arg(arguments, mode_t) : 0;
    va_end(arguments);
    return openat(AT_FDCWD, translate(path, (char[PATH_MAX]){0}), flags, mode);
}

#if __GLIBC_PREREQ(2, 33)
EXPORTED int stat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, translate(path, (char[PATH_MAX]){0}), status, 0);
}

EXPORTED int lstat(const char *path, struct stat *status)
{
    return fstatat(AT_FDCWD, translate(path, (char[PATH_MAX]){0}), status, AT_SYMLINK_NOFOLLOW);
}
#else
/* An older glibc's headers turn stat and lstat into these. */
EXPORTED int __xstat(int version, const char *path, struct stat *status)
{
    return __fxstatat(version, AT_FDCWD, translate(path, (char[PATH_MAX]){0}), status, 0);
}

EXPORTED int __lxstat(int version, const char *path, struct stat *status)
{
    return __fxstatat(version, AT_FDCWD, translate(path, (char[PATH_MAX]){0}), status, AT_SYMLINK_NOFOLLOW);
}
#endif

EXPORTED int access(const char *path, int mode)
{
    return faccessat(AT_FDCWD, translate(path, (char[PATH_MAX]){0}), mode, 0);
}

EXPORTED char *realpath(const char *path, char *resolved)
{
    char *found = canonicalize_file_name(translate(path, (char[PATH_MAX]){0}));
    if (!found || !resolved)
        return found;
    snprintf(resolved, PATH_MAX, "%s", found);
    free(found);
    return resolved;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
