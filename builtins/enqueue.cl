/* Enqueueing kernels, and their events. The host does the work: abi/kernel.h describes its functions.
 *
 * Clang gives plain names to the functions that take a block, and passes them its kernel and its literal. By now the
 * kernel's name stands in for its address.
 */
#include "builtins/builtin.h"

typedef private void *worker;
typedef private const ndrange_t *range;
typedef private const size_t *sizes;

worker __scl_worker(void) __attribute__((const));
SCL_QUERY ulong __scl_reinterpret_queue(queue_t);
SCL_QUERY ulong __scl_reinterpret_event(clk_event_t);
SCL_QUERY queue_t __scl_reinterpret_as_queue(ulong);
SCL_QUERY clk_event_t __scl_reinterpret_as_event(ulong);

int scl_host_enqueue(worker, queue_t, range, uint, const clk_event_t *, clk_event_t *, const void *, const void *, uint,
                     sizes);
__attribute__((pure)) queue_t scl_host_default_queue(worker);
__attribute__((pure)) uint scl_host_largest_group(worker, const void *);
__attribute__((pure)) uint scl_host_sub_group_size(worker, const void *);
clk_event_t scl_host_create_event(worker);
int scl_host_count_event(worker, clk_event_t, int);
void scl_host_end_event(worker, clk_event_t, int);
void scl_host_capture_times(worker, clk_event_t, global void *);

/* Every child waits for the whole of its parent, which each of the flags allows. */
int __enqueue_kernel_events_varargs(queue_t queue, int, range ndrange, uint wait_count, const clk_event_t *wait_list,
                                    clk_event_t *event, void *name, void *literal, uint local_count, sizes local_bytes)
{
    return scl_host_enqueue(__scl_worker(), queue, ndrange, wait_count, wait_list, event, name, literal, local_count,
                            local_bytes);
}

int __enqueue_kernel_basic_events(queue_t queue, int flags, range ndrange, uint wait_count,
                                  const clk_event_t *wait_list, clk_event_t *event, void *name, void *literal)
{
    return __enqueue_kernel_events_varargs(queue, flags, ndrange, wait_count, wait_list, event, name, literal, 0, 0);
}

int __enqueue_kernel_varargs(queue_t queue, int flags, range ndrange, void *name, void *literal, uint local_count,
                             sizes local_bytes)
{
    return __enqueue_kernel_events_varargs(queue, flags, ndrange, 0, 0, 0, name, literal, local_count, local_bytes);
}

int __enqueue_kernel_basic(queue_t queue, int flags, range ndrange, void *name, void *literal)
{
    return __enqueue_kernel_varargs(queue, flags, ndrange, name, literal, 0, 0);
}

SCL_BUILTIN int enqueue_marker(queue_t queue, uint wait_count, const clk_event_t *wait_list, clk_event_t *event)
{
    return scl_host_enqueue(__scl_worker(), queue, 0, wait_count, wait_list, event, 0, 0, 0, 0);
}

SCL_BUILTIN queue_t get_default_queue(void)
{
    return scl_host_default_queue(__scl_worker());
}

uint __get_kernel_work_group_size_impl(void *name, void *)
{
    return scl_host_largest_group(__scl_worker(), name);
}

uint __get_kernel_preferred_work_group_size_multiple_impl(void *name, void *)
{
    return __builtin_elementwise_min(scl_host_sub_group_size(__scl_worker(), name),
                                     scl_host_largest_group(__scl_worker(), name));
}

uint __get_kernel_max_sub_group_size_for_ndrange_impl(range, void *name, void *)
{
    return scl_host_sub_group_size(__scl_worker(), name);
}

uint __get_kernel_sub_group_count_for_ndrange_impl(range ndrange, void *name, void *)
{
    size_t items = 1, size = scl_host_sub_group_size(__scl_worker(), name);
    for (uint d = 0; d < ndrange->workDimension; d++)
        items *= ndrange->localWorkSize[d] ? ndrange->localWorkSize[d] : 1;
    return (items + size - 1) / size;
}

SCL_BUILTIN clk_event_t create_user_event(void)
{
    return scl_host_create_event(__scl_worker());
}

SCL_BUILTIN bool is_valid_event(clk_event_t event)
{
    return scl_host_count_event(__scl_worker(), event, 0);
}

SCL_BUILTIN void retain_event(clk_event_t event)
{
    scl_host_count_event(__scl_worker(), event, 1);
}

SCL_BUILTIN void release_event(clk_event_t event)
{
    scl_host_count_event(__scl_worker(), event, -1);
}

SCL_BUILTIN void set_user_event_status(clk_event_t event, int status)
{
    scl_host_end_event(__scl_worker(), event, status);
}

SCL_BUILTIN void capture_event_profiling_info(clk_event_t event, clk_profiling_info name, global void *value)
{
    if (name == CLK_PROFILING_COMMAND_EXEC_TIME)
        scl_host_capture_times(__scl_worker(), event, value);
}

/* Zeros leave the local size to the driver. */
SCL_INLINE ndrange_t make_range(uint dimensions, sizes offset, sizes global_size, sizes local_size)
{
    ndrange_t result;
    result.workDimension = dimensions;
#pragma unroll
    for (uint d = 0; d < 3; d++) {
        result.globalWorkOffset[d] = offset && d < dimensions ? offset[d] : 0;
        result.globalWorkSize[d] = d < dimensions ? global_size[d] : 0;
        result.localWorkSize[d] = local_size && d < dimensions ? local_size[d] : 0;
    }
    return result;
}

#define RANGES(count, type, list)                                                                                      \
    SCL_BUILTIN ndrange_t ndrange_##count##D(type global_size)                                                         \
    {                                                                                                                  \
        return make_range(count, 0, list global_size, 0);                                                              \
    }                                                                                                                  \
    SCL_BUILTIN ndrange_t ndrange_##count##D(type global_size, type local_size)                                        \
    {                                                                                                                  \
        return make_range(count, 0, list global_size, list local_size);                                                \
    }                                                                                                                  \
    SCL_BUILTIN ndrange_t ndrange_##count##D(type offset, type global_size, type local_size)                           \
    {                                                                                                                  \
        return make_range(count, list offset, list global_size, list local_size);                                      \
    }

RANGES(1, size_t, &)
RANGES(2, sizes, )
RANGES(3, sizes, )

/* The rest stand in for what Clang cannot compile: see compiler/frontend/handles.c. */
queue_t __null_queue(void)
{
    return __scl_reinterpret_as_queue(0);
}

clk_event_t __null_event(void)
{
    return __scl_reinterpret_as_event(ULONG_MAX);
}

ulong __bits_of_Queue(queue_t queue)
{
    return __scl_reinterpret_queue(queue);
}

ulong __bits_of_DeviceEvent(clk_event_t event)
{
    return __scl_reinterpret_event(event);
}
