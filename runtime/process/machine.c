/* Measures the process's share of the machine, without hwloc, whose start-up alone takes milliseconds. */
#include "runtime/process/machine.h"

#include "runtime/base/settings.h"
#include "runtime/process/cgroup.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { MAX_CPUS = 8192 }; /* The most that Linux can be built for. */

static struct scl_machine machine;

/* The main thread's mask stands for the process's: the caller may be one that a pool has pinned. */
static uint64_t count_cpus(void)
{
    static cpu_set_t mask[MAX_CPUS / CPU_SETSIZE];
    machine.process = getpid();
    if (sched_getaffinity(machine.process, sizeof mask, mask) != 0)
        return (uint64_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
    machine.affinity = mask;
    machine.affinity_bytes = sizeof mask;
    return (uint64_t)CPU_COUNT_S(sizeof mask, mask);
}

static void measure(void)
{
    const struct scl_settings *settings = scl_settings();
    scl_arch_detect(&machine.processor, settings->cpu);
    struct scl_cgroup_limits limits = scl_cgroup_read_limits("");
    uint64_t cpus = count_cpus(), memory_bytes = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    machine.compute_units = settings->threads ? settings->threads : (unsigned)MIN(cpus, limits.cpus);
    machine.memory_bytes = MIN(memory_bytes, limits.memory_bytes);
}

const struct scl_machine *scl_machine(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, measure);
    return &machine;
}

/* The number that follows `label` and any blanks and colons, on the first line that starts with it. */
static unsigned long read_labelled(const char *path, const char *label)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    unsigned long number = 0;
    size_t length = strlen(label);
    for (char line[128]; number == 0 && fgets(line, sizeof line, file);)
        if (!strncmp(line, label, length))
            number = strtoul(line + length + strspn(line + length, " \t:"), NULL, 10);
    fclose(file);
    return number;
}

unsigned scl_machine_clock_mhz(void)
{
    unsigned long khz = read_labelled("/sys/devices/system/cpu/cpu0/cpufreq/cpuinfo_max_freq", "");
    /* Virtual machines have no cpufreq. */
    return (unsigned)(khz ? khz / 1000 : read_labelled("/proc/cpuinfo", "cpu MHz"));
}
