/* Loads the topology and answers from it. */
#include "runtime/device/topology.h"

#include "runtime/process/machine.h"
#include "runtime/process/proxy.h"

#include <hwloc.h>
#include <hwloc/glibc-sched.h>
#include <pthread.h>

enum { LOADING_STACK_BYTES = 512 << 10 };

/* NULL if it could not be loaded. It is restricted to the process's CPUs. */
static hwloc_topology_t topology;

static void restrict_to_affinity(void)
{
    const struct scl_machine *machine = scl_machine();
    hwloc_bitmap_t cpus = hwloc_bitmap_alloc();
    if (cpus && machine->affinity && hwloc_topology_is_thissystem(topology) &&
        hwloc_cpuset_from_glibc_sched_affinity(topology, cpus, machine->affinity, machine->affinity_bytes) == 0)
        hwloc_topology_restrict(topology, cpus, HWLOC_RESTRICT_FLAG_REMOVE_CPULESS);
    hwloc_bitmap_free(cpus);
}

static void load(void *unused)
{
    (void)unused;
    hwloc_topology_t loading;
    if (hwloc_topology_init(&loading) != 0)
        return;
    /* The OpenCL component would enter this driver again, and the x86 one moves the caller from CPU to CPU. */
    hwloc_topology_set_components(loading, HWLOC_TOPOLOGY_COMPONENTS_FLAG_BLACKLIST, "opencl");
    hwloc_topology_set_flags(loading, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
    hwloc_topology_set_io_types_filter(loading, HWLOC_TYPE_FILTER_KEEP_NONE);
    if (hwloc_topology_load(loading) != 0) {
        hwloc_topology_destroy(loading);
        return;
    }
    topology = loading;
    restrict_to_affinity();
}

static void load_on_large_stack(void)
{
    scl_proxy_call(LOADING_STACK_BYTES, load, NULL);
}

/* The units are spread evenly over the CPUs when a quota or SOFTCL_THREADS makes their numbers differ. */
static hwloc_obj_t cpu_of(cl_uint unit)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_on_large_stack);
    if (!topology)
        return NULL;
    uint64_t cpus = (uint64_t)hwloc_get_nbobjs_by_type(topology, HWLOC_OBJ_PU);
    return hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, (unsigned)(unit * cpus / scl_machine()->compute_units));
}

struct scl_cpu_cache scl_topology_cache(void)
{
    struct scl_cpu_cache cache = {0};
    for (hwloc_obj_t object = cpu_of(0); object; object = object->parent)
        if (hwloc_obj_type_is_dcache(object->type))
            cache = (struct scl_cpu_cache){object->attr->cache.size, object->attr->cache.linesize};
    return cache;
}

static bool is_domain(hwloc_obj_t object, cl_device_affinity_domain domain)
{
    switch (domain) {
    case CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE:
        return object->type == HWLOC_OBJ_L4CACHE;
    case CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE:
        return object->type == HWLOC_OBJ_L3CACHE;
    case CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE:
        return object->type == HWLOC_OBJ_L2CACHE;
    case CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE:
        return object->type == HWLOC_OBJ_L1CACHE;
    default:
        return object->memory_arity > 0;
    }
}

static hwloc_obj_t domain_of(cl_device_affinity_domain domain, cl_uint unit)
{
    hwloc_obj_t object = cpu_of(unit);
    while (object && !is_domain(object, domain))
        object = object->parent;
    return object;
}

cl_uint scl_topology_run(cl_device_affinity_domain domain, cl_uint first, cl_uint count)
{
    hwloc_obj_t shared = domain_of(domain, first);
    cl_uint run = 1;
    while (run < count && domain_of(domain, first + run) == shared)
        run++;
    return run;
}

void scl_topology_visit_cpus(void (*visit)(unsigned cpu))
{
    for (hwloc_obj_t cpu = cpu_of(0); cpu; cpu = cpu->next_cousin)
        visit(cpu->os_index);
}
