/* Gives each CPU a place in a row, and each thread a memory of its ranges. */
#include "runtime/schedule/placement.h"

#include "runtime/device/topology.h"
#include "runtime/process/machine.h"
#include "runtime/process/thread.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    MAX_CPUS = 8192,
    FEW_UNITS = 16, /* So few are taken in the system's order, which spares loading the topology. */
    SIZE_CLASSES = 32,
};

static uint16_t places[MAX_CPUS]; /* By the system's number of each CPU. */
static unsigned cpu_count;

static void add_cpu(unsigned cpu)
{
    if (cpu < MAX_CPUS)
        places[cpu] = (uint16_t)cpu_count++;
}

static void order_cpus(void)
{
    const struct scl_machine *machine = scl_machine();
    if (machine->compute_units > FEW_UNITS)
        scl_topology_visit_cpus(add_cpu);
    unsigned count = cpu_count || !machine->affinity ? 0 : CPU_COUNT_S(machine->affinity_bytes, machine->affinity);
    for (unsigned cpu = 0; cpu_count < count && cpu < MAX_CPUS; cpu++)
        if (CPU_ISSET_S(cpu, machine->affinity_bytes, machine->affinity))
            add_cpu(cpu);
}

void scl_placement_init(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, order_cpus);
}

/* Launches of different sizes may take turns, so a thread has a range for each power of two. */
static unsigned size_class(unsigned range_count)
{
    return (unsigned)__builtin_clz(2 * range_count - 1);
}

unsigned scl_placement_prefer(unsigned range_count, int cpu)
{
    const unsigned *kept = range_count == cpu_count ? NULL : scl_thread_get(SCL_THREAD_RANGES);
    unsigned number = kept ? kept[size_class(range_count)] : 0; /* From 1. */
    if (number && number <= range_count)
        return number - 1;
    return cpu_count && cpu >= 0 && cpu < MAX_CPUS ? places[cpu] * range_count / cpu_count : 0;
}

void scl_placement_keep(unsigned range_count, unsigned range)
{
    if (range_count == cpu_count)
        return;
    unsigned *kept = scl_thread_get(SCL_THREAD_RANGES);
    if (!kept) {
        kept = calloc(SIZE_CLASSES, sizeof *kept);
        if (!kept || !scl_thread_set(SCL_THREAD_RANGES, kept, free)) {
            free(kept);
            return;
        }
    }
    kept[size_class(range_count)] = range + 1;
}
