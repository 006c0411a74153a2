/* The host's side of the functions with which kernels enqueue kernels. Any argument may be nonsense. */
#include "runtime/launch/device_enqueue.h"

#include "runtime/base/log.h"
#include "runtime/device/profile.h"
#include "runtime/host/worker.h"
#include "runtime/host/worker_state.h"
#include "runtime/launch/launch.h"
#include "runtime/schedule/event.h"

#include <sys/param.h>

enum { CLK_ENQUEUE_FAILURE = -101 };

/* What a command takes of its queue's size, besides its literal. */
enum { COMMAND_BYTES = 64 };

void scl_device_enqueue_finish(struct scl_device_enqueue *enqueue)
{
    if (enqueue->queue)
        enqueue->queue->used_bytes -= enqueue->queue_bytes;
    if (enqueue->default_queue)
        scl_object_drop(&enqueue->default_queue->object);
    free(enqueue->literal);
}

static const struct scl_device_enqueue *state_of(struct scl_worker *worker)
{
    return scl_worker_state(worker)->groups->enqueue;
}

static bool is_event(const void *handle)
{
    return scl_object_is(handle, SCL_KIND_EVENT) && scl_object_references(handle) > 0;
}

/* Returns NULL, or what is wrong; as do the next two. */
static const char *check_submission(const struct scl_submission *submission)
{
    cl_command_queue queue = submission->queue;
    if (!submission->parent)
        return "its launch is not a command of a queue";
    if (!scl_object_is(queue, SCL_KIND_QUEUE) || !(queue->mode & CL_QUEUE_ON_DEVICE) ||
        queue->context != submission->parent->context)
        return "the queue is not a queue on the device";
    if ((submission->wait_count == 0) != (submission->wait_list == NULL))
        return "the wait list and its length disagree";
    for (cl_uint i = 0; i < submission->wait_count; i++)
        if (!is_event(submission->wait_list[i]))
            return "the wait list holds something other than an event";
    return NULL;
}

static const char *read_range(const struct scl_block_range *asked, const struct scl_kernel_info *info,
                              struct scl_launch *range)
{
    if (asked->dimensions < 1 || asked->dimensions > 3)
        return "the range does not have 1 to 3 dimensions";
    bool has_local = asked->local_size[0];
    uint64_t items = 1, group_items = 1, end;
    *range = (struct scl_launch){.dimensions = asked->dimensions};
    for (uint32_t d = 0; d < 3; d++) {
        bool used = d < asked->dimensions;
        range->global_size[d] = used ? asked->global_size[d] : 1;
        range->global_offset[d] = used ? asked->offset[d] : 0;
        range->local_size[d] = used && has_local ? asked->local_size[d] : has_local;
        if (__builtin_mul_overflow(items, range->global_size[d], &items) ||
            __builtin_add_overflow(range->global_size[d], range->global_offset[d], &end))
            return "the range is too large";
        if (has_local && (__builtin_mul_overflow(group_items, range->local_size[d], &group_items) || !group_items ||
                          group_items > info->largest_group))
            return "the work-group is empty or too large";
        if (has_local && info->traits.flags & SCL_KERNEL_UNIFORM_GROUPS && range->global_size[d] % range->local_size[d])
            return "the local size does not divide the global size";
    }
    return NULL;
}

static const char *check_local_sizes(const struct scl_kernel_info *info, uint32_t count, const uint64_t *bytes)
{
    uint64_t limit = scl_profile()->limits.local_bytes, total = info->traits.local_bytes;
    if (count + 1 != info->traits.parameter_count)
        return "the block takes another number of local arguments";
    for (uint32_t i = 0; i < count; i++) {
        if (bytes[i] == 0 || bytes[i] > limit)
            return "a local argument is empty or too large";
        total += bytes[i];
    }
    return total > limit ? "the block needs too much local memory" : NULL;
}

static const char *make_child(const struct scl_device_enqueue *parent, struct scl_submission *submission,
                              struct scl_kernel_info *info, const struct scl_launch *range,
                              const struct scl_block_header *literal, const uint64_t *local_bytes)
{
    cl_command_queue queue = submission->queue;
    struct scl_device_enqueue child = {.command = parent->command,
                                       .default_queue = parent->default_queue,
                                       .queue = queue,
                                       .queue_bytes = COMMAND_BYTES + (uint64_t)literal->bytes};
    if (child.default_queue)
        scl_object_hold(&child.default_queue->object);
    bool fits = atomic_fetch_add(&queue->used_bytes, child.queue_bytes) + child.queue_bytes <= queue->capacity_bytes;
    child.literal = fits ? aligned_alloc(SCL_MAX_ALIGNMENT, roundup((size_t)literal->bytes, SCL_MAX_ALIGNMENT)) : NULL;
    if (!child.literal) {
        scl_device_enqueue_finish(&child);
        return fits ? "out of memory" : "the queue is full";
    }
    memcpy(child.literal, literal, literal->bytes);
    submission->command = scl_launch_create_child(&child, info, range, local_bytes);
    return submission->command ? NULL : "out of memory";
}

int scl_host_enqueue(struct scl_worker *worker, void *queue, const struct scl_block_range *range, uint32_t wait_count,
                     void *const *wait_list, void **event_out, const char *name, const struct scl_block_header *literal,
                     uint32_t local_count, const uint64_t *local_bytes)
{
    const struct scl_device_enqueue *enqueue = state_of(worker);
    struct scl_submission submission = {.queue = queue,
                                        .type = range ? CL_COMMAND_NDRANGE_KERNEL : CL_COMMAND_MARKER,
                                        .wait_count = wait_count,
                                        .wait_list = (const cl_event *)wait_list,
                                        .visible = event_out != NULL,
                                        .parent = enqueue ? enqueue->command->event : NULL};
    const char *problem = check_submission(&submission);
    if (!problem && enqueue && range) {
        struct scl_kernel_info *info = scl_module_find_block(enqueue->module, name);
        struct scl_launch launch;
        problem = info ? read_range(range, info, &launch) : "the block has no kernel";
        problem = problem ? problem : check_local_sizes(info, local_count, local_bytes);
        problem = problem ? problem : make_child(enqueue, &submission, info, &launch, literal, local_bytes);
    }
    cl_event event = problem ? NULL : scl_event_submit(&submission);
    if (!event) {
        scl_log(SCL_LOG_ERROR, "a kernel cannot enqueue: %s", problem ? problem : "out of memory");
        return CLK_ENQUEUE_FAILURE;
    }
    if (event_out)
        *event_out = event;
    return 0;
}

void *scl_host_default_queue(struct scl_worker *worker)
{
    return state_of(worker) ? state_of(worker)->default_queue : NULL;
}

static const struct scl_kernel_info *find_block(struct scl_worker *worker, const char *name)
{
    return state_of(worker) ? scl_module_find_block(state_of(worker)->module, name) : NULL;
}

uint32_t scl_host_largest_group(struct scl_worker *worker, const char *name)
{
    const struct scl_kernel_info *info = find_block(worker, name);
    return info ? (uint32_t)info->largest_group : 0;
}

uint32_t scl_host_sub_group_size(struct scl_worker *worker, const char *name)
{
    const struct scl_kernel_info *info = find_block(worker, name);
    return info ? info->sub_group_size : 1;
}

void *scl_host_create_event(struct scl_worker *worker)
{
    cl_event parent = state_of(worker) ? state_of(worker)->command->event : NULL;
    return parent ? scl_event_create_user(parent->context) : NULL;
}

int scl_host_count_event(struct scl_worker *worker, void *event, int change)
{
    (void)worker;
    if (!is_event(event))
        return false;
    if (change > 0)
        scl_object_retain(event);
    else if (change < 0)
        scl_object_release(event);
    return true;
}

void scl_host_end_event(struct scl_worker *worker, void *event, int status)
{
    (void)worker;
    if (is_event(event) && ((cl_event)event)->type == CL_COMMAND_USER && status <= CL_COMPLETE)
        scl_event_end_user(event, status);
}

void scl_host_capture_times(struct scl_worker *worker, void *event, uint64_t *times_ns)
{
    (void)worker;
    if (is_event(event) && ((cl_event)event)->queue)
        scl_event_capture_times(event, times_ns);
}
