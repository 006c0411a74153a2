/* Adds the system calls that came after Linux 4.18. An older kernel answers them with ENOSYS. */
#pragma once

#include_next <sys/syscall.h>

#define SYS_clone3 435
#define SYS_close_range 436
