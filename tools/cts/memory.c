/* Reads the amounts from /proc. */
#include "tools/cts/memory.h"

#include "runtime/process/cgroup.h"
#include "tools/command.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOST_RESERVED_BYTES (UINT64_C(2) << 30)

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

int64_t scl_memory_headroom(void)
{
    uint64_t reserve_bytes = MIN(read_bytes("/proc/meminfo", "MemTotal:") / 16, MOST_RESERVED_BYTES);
    return (int64_t)read_bytes("/proc/meminfo", "MemAvailable:") - (int64_t)reserve_bytes;
}

static uint64_t bytes_of_listed(const char *list_path)
{
    FILE *children = fopen(list_path, "re");
    if (!children)
        return 0;
    uint64_t bytes = 0;
    for (char number[16], path[64]; fscanf(children, "%15s", number) == 1;) {
        snprintf(path, sizeof path, "/proc/%s/status", number);
        bytes += read_bytes(path, "VmRSS:") + scl_memory_of_descendants((pid_t)strtol(number, NULL, 10));
    }
    fclose(children);
    return bytes;
}

/* Each thread lists the children that it has started. */
uint64_t scl_memory_of_descendants(pid_t process)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/children", process);
    glob_t lists = {0};
    glob(pattern, GLOB_NOSORT, NULL, &lists);
    uint64_t bytes = 0;
    for (size_t i = 0; i < lists.gl_pathc; i++)
        bytes += bytes_of_listed(lists.gl_pathv[i]);
    globfree(&lists);
    return bytes;
}
