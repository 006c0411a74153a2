/* Adds what came after glibc 2.28. */
#pragma once

#include_next <string.h>

#ifdef _GNU_SOURCE
#include <errno.h>
#include <locale.h>

/* glibc allocates nothing for the C locale. */
static inline const char *strerrordesc_np(int error)
{
    return strerror_l(error, newlocale(LC_ALL_MASK, "C", NULL));
}

/* Names the errors of starting a program and of mapping memory, and describes the rest. */
static inline const char *strerrorname_np(int error)
{
    static const char *const names[] = {
        [EPERM] = "EPERM",   [ENOENT] = "ENOENT", [ENOEXEC] = "ENOEXEC", [EAGAIN] = "EAGAIN", [ENOMEM] = "ENOMEM",
        [EACCES] = "EACCES", [EINVAL] = "EINVAL", [ENFILE] = "ENFILE",   [EMFILE] = "EMFILE", [ENOSYS] = "ENOSYS",
    };
    return (unsigned)error < sizeof names / sizeof *names && names[error] ? names[error] : strerrordesc_np(error);
}
#endif
