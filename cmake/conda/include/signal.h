/* Adds what came after glibc 2.28. */
#pragma once

#include_next <signal.h>

#include <sys/syscall.h>
#include <unistd.h>

#define tgkill(process, thread, number) ((int)syscall(SYS_tgkill, process, thread, number))
