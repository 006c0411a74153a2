/* The life of a command buffer. */
#include "runtime/replay/command_buffer.h"

#include "runtime/schedule/observer.h"

static void destroy_buffer(struct scl_object *object)
{
    cl_command_buffer_khr buffer = (cl_command_buffer_khr)object;
    for (cl_mutable_command_khr handle = buffer->newest_handle, older; handle; handle = older) {
        older = handle->older;
        scl_object_drop(&handle->object);
    }
    scl_recording_release(buffer->recording);
    scl_properties_free(buffer->properties);
    pthread_mutex_destroy(&buffer->lock);
    scl_object_drop(&buffer->queue->object);
}

cl_command_buffer_khr scl_command_buffer_create(cl_command_queue queue, struct scl_properties properties)
{
    cl_command_buffer_khr buffer = scl_object_create(SCL_KIND_COMMAND_BUFFER, sizeof *buffer, destroy_buffer);
    if (!buffer)
        return NULL;
    scl_object_hold(&queue->object);
    buffer->queue = queue;
    pthread_mutex_init(&buffer->lock, NULL);
    buffer->state = CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
    buffer->recording = scl_recording_create(NULL);
    if (buffer->recording && scl_properties_copy(&buffer->properties, properties))
        return buffer;
    scl_object_release(&buffer->object);
    return NULL;
}

static void destroy_handle(struct scl_object *object)
{
    cl_mutable_command_khr handle = (cl_mutable_command_khr)object;
    scl_properties_free(handle->properties);
    scl_object_drop(&handle->kernel->object);
}

cl_mutable_command_khr scl_command_buffer_create_handle(cl_kernel kernel, struct scl_properties properties)
{
    cl_mutable_command_khr handle = scl_object_create_held(SCL_KIND_MUTABLE_COMMAND, sizeof *handle, destroy_handle);
    if (!handle)
        return NULL;
    scl_object_hold(&kernel->object);
    handle->kernel = kernel;
    if (scl_properties_copy(&handle->properties, properties))
        return handle;
    scl_object_drop(&handle->object);
    return NULL;
}

/* Returns false without memory. */
static bool add_to_script(cl_command_buffer_khr buffer, bool is_barrier, const struct scl_sync_points *points)
{
    size_t bytes = sizeof(struct scl_sync_point) + points->wait_count * sizeof(cl_sync_point_khr);
    struct scl_sync_point *point = malloc(bytes);
    if (!point)
        return false;
    bool is_in_order = !(buffer->queue->mode & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    *point = (struct scl_sync_point){points->call, is_barrier, is_in_order || (is_barrier && !points->wait_count),
                                     points->wait_count};
    for (cl_uint i = 0; i < points->wait_count; i++)
        point->wait_list[i] = points->wait_list[i];
    scl_record_add(&buffer->recording->script, 0, point, bytes);
    free(point);
    return !buffer->recording->script.failed;
}

static cl_int add_locked(cl_command_buffer_khr buffer, struct scl_recorded *recorded, cl_mutable_command_khr handle,
                         const struct scl_sync_points *points)
{
    if (buffer->state != CL_COMMAND_BUFFER_STATE_RECORDING_KHR)
        return CL_INVALID_OPERATION;
    size_t script_bytes = buffer->recording->script.size;
    if ((SCL_OBSERVES(part_begun) && !add_to_script(buffer, !recorded, points)) ||
        (recorded && !scl_recording_append(buffer->recording, recorded))) {
        buffer->recording->script.size = script_bytes;
        buffer->recording->script.failed = false;
        return CL_OUT_OF_HOST_MEMORY;
    }
    if (handle) {
        handle->buffer = buffer;
        handle->index = buffer->recording->count - 1;
        handle->older = buffer->newest_handle;
        buffer->newest_handle = handle;
    }
    buffer->last_point++;
    if (points->point_out)
        *points->point_out = buffer->last_point;
    return CL_SUCCESS;
}

cl_int scl_command_buffer_add(cl_command_buffer_khr buffer, struct scl_recorded *recorded,
                              cl_mutable_command_khr handle, const struct scl_sync_points *points)
{
    pthread_mutex_lock(&buffer->lock);
    cl_int status = add_locked(buffer, recorded, handle, points);
    pthread_mutex_unlock(&buffer->lock);
    if (status != CL_SUCCESS && recorded)
        scl_recorded_release(recorded);
    if (status != CL_SUCCESS && handle)
        scl_object_drop(&handle->object);
    return status;
}

static void update_state(cl_command_buffer_khr buffer)
{
    buffer->state = scl_recording_is_complete(buffer->recording) ? CL_COMMAND_BUFFER_STATE_EXECUTABLE_KHR
                                                                 : CL_COMMAND_BUFFER_STATE_FINALIZED_KHR;
}

bool scl_command_buffer_finalise(cl_command_buffer_khr buffer)
{
    pthread_mutex_lock(&buffer->lock);
    bool was_recording = buffer->state == CL_COMMAND_BUFFER_STATE_RECORDING_KHR;
    update_state(buffer);
    pthread_mutex_unlock(&buffer->lock);
    return was_recording;
}

struct scl_recording *scl_command_buffer_recording(cl_command_buffer_khr buffer)
{
    pthread_mutex_lock(&buffer->lock);
    struct scl_recording *recording = scl_recording_retain(buffer->recording);
    pthread_mutex_unlock(&buffer->lock);
    return recording;
}

bool scl_command_buffer_replace(cl_command_buffer_khr buffer, struct scl_recording *original,
                                struct scl_recording *changed)
{
    pthread_mutex_lock(&buffer->lock);
    bool is_current = buffer->recording == original;
    if (is_current) {
        buffer->recording = scl_recording_retain(changed);
        update_state(buffer);
    }
    pthread_mutex_unlock(&buffer->lock);
    if (is_current)
        scl_recording_release(original);
    return is_current;
}

struct scl_launch scl_command_buffer_range(cl_mutable_command_khr handle)
{
    pthread_mutex_lock(&handle->buffer->lock);
    struct scl_launch range = handle->buffer->recording->commands[handle->index]->dispatch.range;
    pthread_mutex_unlock(&handle->buffer->lock);
    return range;
}
