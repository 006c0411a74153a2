/* Reads the amounts from /proc. */
#include "tools/cts/memory.h"

#include "runtime/process/cgroup.h"
#include "tools/command.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* The figure after `label` in a file such as /proc/meminfo, or 0. */
static uint64_t read_bytes(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    uint64_t kib = 0;
    for (char line[256]; !kib && fgets(line, sizeof line, file);)
        if (strncmp(line, label, strlen(label)) == 0)
            kib = strtoull(line + strlen(label), NULL, 10);
    fclose(file);
    return kib << 10;
}

/* The eighth that is left covers what sub-tests take between two looks. */
uint64_t scl_memory_to_spare(void)
{
    uint64_t free_bytes = read_bytes("/proc/meminfo", "MemAvailable:");
    if (!free_bytes)
        scl_command_fail("/proc/meminfo does not say how much memory is free; give --memory");
    uint64_t allowed_bytes = scl_cgroup_read_limits("").memory_bytes;
    return MIN(free_bytes, allowed_bytes) / 8 * 7;
}

uint64_t scl_memory_of_descendants(pid_t process)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", process, process);
    FILE *children = fopen(path, "re");
    if (!children)
        return 0;
    uint64_t bytes = 0;
    for (char number[16]; fscanf(children, "%15s", number) == 1;) {
        snprintf(path, sizeof path, "/proc/%s/status", number);
        bytes += read_bytes(path, "VmRSS:") + scl_memory_of_descendants((pid_t)strtol(number, NULL, 10));
    }
    fclose(children);
    return bytes;
}
