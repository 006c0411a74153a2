/* Finds the folders of the process's control groups, and reads their limits and what is left of them. */
#include "runtime/process/cgroup.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* Version 2 has one hierarchy, and version 1 has one for each controller. */
enum hierarchy { UNIFIED, CPU, MEMORY, HIERARCHY_COUNT };

/* A visit to each of the process's groups, and to their ancestors. */
struct walk {
    const char *root;
    void (*read_folder)(void *result, enum hierarchy, const char *folder);
    void *result;
};

static FILE *open_in(const char *folder, const char *name)
{
    char *path;
    if (asprintf(&path, "%s/%s", folder, name) < 0)
        return NULL;
    FILE *file = fopen(path, "re");
    free(path);
    return file;
}

/* The file's first two numbers. Where it says "max" or -1, or is missing, they are not positive. */
struct numbers {
    long long first, second;
};

static struct numbers read_numbers(const char *folder, const char *name)
{
    struct numbers numbers = {0};
    FILE *file = open_in(folder, name);
    if (!file)
        return numbers;
    char line[64], *rest;
    if (fgets(line, sizeof line, file)) {
        numbers.first = strtoll(line, &rest, 10);
        numbers.second = strtoll(rest, NULL, 10);
    }
    fclose(file);
    return numbers;
}

static void tighten(uint64_t *limit, long long amount, long long unit)
{
    if (amount <= 0 || unit <= 0)
        return;
    uint64_t units = (uint64_t)((amount - 1) / unit + 1);
    if (units < *limit)
        *limit = units;
}

static void read_limits(void *result, enum hierarchy hierarchy, const char *folder)
{
    struct scl_cgroup_limits *limits = result;
    if (hierarchy == UNIFIED) {
        struct numbers quota = read_numbers(folder, "cpu.max");
        tighten(&limits->cpus, quota.first, quota.second);
        tighten(&limits->memory_bytes, read_numbers(folder, "memory.max").first, 1);
        /* Past this, the kernel throttles the group almost to a halt. */
        tighten(&limits->memory_bytes, read_numbers(folder, "memory.high").first, 1);
    } else if (hierarchy == CPU) {
        tighten(&limits->cpus, read_numbers(folder, "cpu.cfs_quota_us").first,
                read_numbers(folder, "cpu.cfs_period_us").first);
    } else {
        tighten(&limits->memory_bytes, read_numbers(folder, "memory.limit_in_bytes").first, 1);
    }
}

/* The group's use of memory counts its page cache, which the kernel gives up on demand. */
static long long read_held_bytes(enum hierarchy hierarchy, const char *folder)
{
    bool is_unified = hierarchy == UNIFIED;
    long long bytes = read_numbers(folder, is_unified ? "memory.current" : "memory.usage_in_bytes").first;
    FILE *statistics = open_in(folder, "memory.stat");
    if (!statistics)
        return bytes;
    for (char line[128]; fgets(line, sizeof line, statistics);) {
        char *amount = line;
        const char *name = strsep(&amount, " ");
        if (amount && (!strcmp(name, is_unified ? "active_file" : "total_active_file") ||
                       !strcmp(name, is_unified ? "inactive_file" : "total_inactive_file")))
            bytes -= strtoll(amount, NULL, 10);
    }
    fclose(statistics);
    return bytes;
}

static void read_free_bytes(void *result, enum hierarchy hierarchy, const char *folder)
{
    struct scl_cgroup_limits own = {UINT64_MAX, UINT64_MAX};
    read_limits(&own, hierarchy, folder);
    if (own.memory_bytes == UINT64_MAX)
        return;
    long long held_bytes = read_held_bytes(hierarchy, folder);
    uint64_t *free_bytes = result;
    *free_bytes = MIN(*free_bytes, own.memory_bytes - MIN((uint64_t)MAX(held_bytes, 0), own.memory_bytes));
}

/* A mount shows the hierarchy from `mounted_group` down, which in a container is often the process's own group. */
static void read_mount(const struct walk *walk, enum hierarchy hierarchy, const char *mount_point,
                       const char *mounted_group, const char *group)
{
    size_t hidden = strcmp(mounted_group, "/") != 0 ? strlen(mounted_group) : 0;
    if (strncmp(group, mounted_group, hidden) != 0 || (group[hidden] && group[hidden] != '/'))
        return;
    char *folder;
    if (asprintf(&folder, "%s%s%s", walk->root, mount_point, strcmp(group, "/") != 0 ? group + hidden : "") < 0)
        return;
    char *below_mount = folder + strlen(walk->root) + strlen(mount_point);
    walk->read_folder(walk->result, hierarchy, folder);
    for (char *slash; (slash = strrchr(below_mount, '/'));) {
        *slash = '\0';
        walk->read_folder(walk->result, hierarchy, folder);
    }
    free(folder);
}

/* The hierarchies, as bits, that a list of controllers between commas names. Consumes the list. */
static unsigned named_hierarchies(char *controllers)
{
    unsigned found = 0;
    for (const char *name; (name = strsep(&controllers, ",\n"));)
        found |= !strcmp(name, "cpu") << CPU | !strcmp(name, "memory") << MEMORY;
    return found;
}

/* Each line is NUMBER:CONTROLLERS:GROUP. */
static void read_groups(const char *root, char *groups[HIERARCHY_COUNT])
{
    FILE *file = open_in(root, "proc/self/cgroup");
    if (!file)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        char *rest = line;
        strsep(&rest, ":");
        char *controllers = strsep(&rest, ":");
        if (!rest)
            continue;
        unsigned hierarchies = *controllers ? named_hierarchies(controllers) : 1U << UNIFIED;
        for (int i = 0; i < HIERARCHY_COUNT; i++)
            if (hierarchies >> i & 1 && !groups[i])
                groups[i] = strndup(rest, strcspn(rest, "\n"));
    }
    free(line);
    fclose(file);
}

/* In mountinfo, a path's blanks and backslashes are written as three octal digits, such as \040. */
static const char *unescape(char *path)
{
    char *end = path;
    for (const char *at = path; *at; at++) {
        bool is_escape = *at == '\\' && strspn(at + 1, "01234567") >= 3;
        *end++ = (char)(is_escape ? (at[1] - '0') << 6 | (at[2] - '0') << 3 | (at[3] - '0') : *at);
        at += is_escape ? 3 : 0;
    }
    *end = '\0';
    return path;
}

/* The line is ID PARENT DEVICE GROUP MOUNT_POINT ... - TYPE SOURCE OPTIONS. */
static void read_mount_line(const struct walk *walk, char *const groups[HIERARCHY_COUNT], char *line)
{
    char *type = strstr(line, " - cgroup"), *fields[5];
    if (!type)
        return;
    unsigned hierarchies = type[strlen(" - cgroup")] == '2' ? 1U << UNIFIED : named_hierarchies(strrchr(type, ' ') + 1);
    for (int i = 0; i < 5; i++)
        fields[i] = strsep(&line, " ");
    if (!line)
        return;
    const char *mounted_group = unescape(fields[3]), *mount_point = unescape(fields[4]);
    for (int i = 0; i < HIERARCHY_COUNT; i++)
        if (hierarchies >> i & 1 && groups[i])
            read_mount(walk, i, mount_point, mounted_group, groups[i]);
}

static void read_mounts(const struct walk *walk)
{
    FILE *mounts = open_in(walk->root, "proc/self/mountinfo");
    if (!mounts)
        return;
    char *groups[HIERARCHY_COUNT] = {0}, *line = NULL;
    read_groups(walk->root, groups);
    for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;)
        read_mount_line(walk, groups, line);
    free(line);
    fclose(mounts);
    for (int i = 0; i < HIERARCHY_COUNT; i++)
        free(groups[i]);
}

struct scl_cgroup_limits scl_cgroup_read_limits(const char *root)
{
    struct scl_cgroup_limits limits = {UINT64_MAX, UINT64_MAX};
    read_mounts(&(struct walk){root, read_limits, &limits});
    return limits;
}

uint64_t scl_cgroup_read_free_bytes(const char *root)
{
    uint64_t free_bytes = UINT64_MAX;
    read_mounts(&(struct walk){root, read_free_bytes, &free_bytes});
    return free_bytes;
}
