/* A breakpoint is the ring in which the system's performance events note each hit. The mapping keeps the event alive,
 * so the application finds no descriptor of ours. */
#include "runtime/check/application/breakpoint.h"

#include "runtime/base/settings.h"
#include "runtime/check/calls.h"

#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

struct hit {
    struct perf_event_header header;
    void *instruction; /* On x86-64, the one after the access. */
};

static size_t ring_bytes(void)
{
    return 2 * (size_t)getpagesize();
}

struct scl_breakpoint *scl_breakpoint_set(uint64_t address, pid_t thread)
{
    struct perf_event_attr attributes = {.type = PERF_TYPE_BREAKPOINT,
                                         .size = sizeof attributes,
                                         .sample_period = 1,
                                         .sample_type = PERF_SAMPLE_IP,
                                         .exclude_kernel = true,
                                         .exclude_hv = true,
                                         .bp_type = HW_BREAKPOINT_RW,
                                         .bp_addr = address,
                                         .bp_len = HW_BREAKPOINT_LEN_1};
    /* A debugger needs the registers for its watchpoints. */
    int event = scl_settings()->debug
                    ? -1
                    : (int)syscall(SYS_perf_event_open, &attributes, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return NULL;
    void *ring = mmap(NULL, ring_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    close(event);
    return ring == MAP_FAILED ? NULL : ring;
}

/* The C library's functions on strings read beyond their ends, and a sanitizer's do the same. The driver reads seals.
 */
static bool is_applications(uint32_t call)
{
    static const char *const starts[] = {"libc.so", "ld-linux", "libasan", "libtsan", "libsoftcl.so"};
    const struct scl_call_site *site = scl_calls_find(call);
    bool is_own = site->frame_count > 0 && *site->frames->module;
    for (size_t i = 0; is_own && i < sizeof starts / sizeof *starts; i++)
        is_own = strncmp(site->frames->module, starts[i], strlen(starts[i])) != 0;
    return is_own;
}

uint32_t scl_breakpoint_find_hit(const struct scl_breakpoint *breakpoint)
{
    const struct perf_event_mmap_page *ring = (const void *)breakpoint;
    if (!ring)
        return 0;
    const struct hit *hits = (const void *)((const char *)ring + getpagesize());
    size_t count = MIN(__atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE), (size_t)getpagesize()) / sizeof *hits;
    uint32_t call = 0;
    for (size_t i = 0; !call && i < count && hits[i].header.type == PERF_RECORD_SAMPLE; i++) {
        call = scl_calls_add("", NULL, &hits[i].instruction, 1);
        call = is_applications(call) ? call : 0;
    }
    return call;
}

uint32_t scl_breakpoint_remove(struct scl_breakpoint *breakpoint)
{
    uint32_t call = scl_breakpoint_find_hit(breakpoint);
    if (breakpoint)
        munmap(breakpoint, ring_bytes());
    return call;
}
