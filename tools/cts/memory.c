/* Reads the amounts from /proc and from the cgroups. */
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
    uint64_t group_free_bytes = scl_cgroup_read_free_bytes("");
    return MIN(free_bytes, group_free_bytes) / 8 * 7;
}

static int64_t beyond_reserve(uint64_t free_bytes, uint64_t total_bytes)
{
    return (int64_t)MIN(free_bytes, INT64_MAX) - (int64_t)MIN(total_bytes / 16, MOST_RESERVED_BYTES);
}

int64_t scl_memory_headroom(void)
{
    int64_t machine_bytes =
        beyond_reserve(read_bytes("/proc/meminfo", "MemAvailable:"), read_bytes("/proc/meminfo", "MemTotal:"));
    int64_t group_bytes = beyond_reserve(scl_cgroup_read_free_bytes(""), scl_cgroup_read_limits("").memory_bytes);
    return MIN(machine_bytes, group_bytes);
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
