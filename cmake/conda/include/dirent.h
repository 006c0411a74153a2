/* Adds what came after glibc 2.28. */
#pragma once

#include_next <dirent.h>

#include <sys/syscall.h>
#include <unistd.h>

#define getdents64(folder, entries, bytes) syscall(SYS_getdents64, folder, entries, bytes)
