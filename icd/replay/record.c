/* The entry points that record commands. A sync point can only name an earlier command, and replays keep the order of
 * recording, so only the checker needs the wait lists. */
#include "icd/kernel/kernel.h"
#include "icd/kernel/launch.h"
#include "icd/memory/transfers.h"
#include "icd/replay/command_buffer.h"
#include "runtime/check/application/application.h"
#include "runtime/check/application/handles.h"

/* Of an entry point with SCL_RECORDING_PARAMETERS. */
#define POINTS ((struct scl_sync_points){wait_count, wait_list, point_out, 0})

static bool check_sync_points(struct scl_call *call, cl_command_buffer_khr buffer, cl_uint count,
                              const cl_sync_point_khr *points)
{
    if ((count > 0) != (points != NULL))
        return scl_refuse(call, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR, "sync_point_wait_list is %s, but its count is %u",
                          points ? "not NULL" : "NULL", count);
    for (cl_uint i = 0; i < count; i++)
        if (points[i] == 0 || points[i] > buffer->last_point)
            return scl_refuse(call, CL_INVALID_SYNC_POINT_WAIT_LIST_KHR,
                              "sync_point_wait_list[%u] (%u) is not one of command_buffer's", i, points[i]);
    return true;
}

static bool refuse_finalised(struct scl_call *call)
{
    return scl_refuse(call, CL_INVALID_OPERATION, "command_buffer has been finalised");
}

static bool check_any(struct scl_call *call, cl_command_buffer_khr buffer, cl_command_queue queue, cl_uint wait_count,
                      const cl_sync_point_khr *wait_list)
{
    return scl_validate_command_buffer(call, buffer) &&
           (!queue || scl_refuse(call, CL_INVALID_COMMAND_QUEUE, "command_queue must be NULL")) &&
           (buffer->state == CL_COMMAND_BUFFER_STATE_RECORDING_KHR || refuse_finalised(call)) &&
           check_sync_points(call, buffer, wait_count, wait_list);
}

/* For every command but a launch. */
static bool check_plain(struct scl_call *call, cl_command_buffer_khr buffer, cl_command_queue queue,
                        const cl_properties *properties, cl_uint wait_count, const cl_sync_point_khr *wait_list,
                        const cl_mutable_command_khr *handle_out)
{
    return check_any(call, buffer, queue, wait_count, wait_list) &&
           (!properties || !*properties ||
            scl_refuse(call, CL_INVALID_VALUE, "the property %#lx is not supported", *properties)) &&
           (!handle_out || scl_refuse(call, CL_INVALID_VALUE, "mutable_handle must be NULL"));
}

static cl_int add(struct scl_call *call, cl_command_buffer_khr buffer, struct scl_recorded *recorded,
                  cl_mutable_command_khr handle, struct scl_sync_points points)
{
    points.call =
        scl_application_call(call->name, recorded && recorded->dispatch.kernel ? recorded->dispatch.info->name : NULL);
    cl_int status = scl_command_buffer_add(buffer, recorded, handle, &points);
    if (status == CL_INVALID_OPERATION)
        refuse_finalised(call);
    else if (status != CL_SUCCESS)
        scl_validate_allocated(call, NULL);
    return call->status;
}

static cl_int add_transfer(struct scl_call *call, cl_command_buffer_khr buffer, struct scl_command *command,
                           struct scl_sync_points points)
{
    struct scl_recorded *recorded = command ? scl_recorded_create(command, &(struct scl_dispatch){0}) : NULL;
    if (call->status != CL_SUCCESS || !scl_validate_allocated(call, recorded))
        return call->status;
    return add(call, buffer, recorded, NULL, points);
}

cl_int clCommandBarrierWithWaitListKHR(SCL_RECORDING_PARAMETERS())
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out))
        return call.status;
    return add(&call, command_buffer, NULL, NULL, POINTS);
}

cl_int clCommandCopyBufferKHR(SCL_RECORDING_PARAMETERS(cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                                                       size_t dst_offset, size_t size))
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out))
        return call.status;
    return add_transfer(&call, command_buffer,
                        scl_transfers_copy_buffer(&call, src_buffer, dst_buffer, src_offset, dst_offset, size), POINTS);
}

cl_int clCommandCopyBufferRectKHR(SCL_RECORDING_PARAMETERS(
    cl_mem src_buffer, cl_mem dst_buffer, const size_t *src_origin, const size_t *dst_origin, const size_t *region,
    size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch, size_t dst_slice_pitch))
{
    struct scl_call call = {.name = __func__};
    struct scl_region_end source = {"src_", src_origin, src_row_pitch, src_slice_pitch};
    struct scl_region_end destination = {"dst_", dst_origin, dst_row_pitch, dst_slice_pitch};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out))
        return call.status;
    return add_transfer(&call, command_buffer,
                        scl_transfers_copy_rectangle(&call, src_buffer, dst_buffer, source, destination, region),
                        POINTS);
}

cl_int clCommandCopyBufferToImageKHR(SCL_RECORDING_PARAMETERS(cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
                                                              const size_t *dst_origin, const size_t *region))
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out) ||
        !scl_validate_image_support(&call))
        return call.status;
    return add_transfer(
        &call, command_buffer,
        scl_transfers_copy_buffer_to_image(&call, src_buffer, dst_image, src_offset, dst_origin, region), POINTS);
}

cl_int clCommandCopyImageKHR(SCL_RECORDING_PARAMETERS(cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                                                      const size_t *dst_origin, const size_t *region))
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out) ||
        !scl_validate_image_support(&call))
        return call.status;
    return add_transfer(&call, command_buffer,
                        scl_transfers_copy_image(&call, src_image, dst_image, src_origin, dst_origin, region), POINTS);
}

cl_int clCommandCopyImageToBufferKHR(SCL_RECORDING_PARAMETERS(cl_mem src_image, cl_mem dst_buffer,
                                                              const size_t *src_origin, const size_t *region,
                                                              size_t dst_offset))
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out) ||
        !scl_validate_image_support(&call))
        return call.status;
    return add_transfer(
        &call, command_buffer,
        scl_transfers_copy_image_to_buffer(&call, src_image, dst_buffer, src_origin, region, dst_offset), POINTS);
}

cl_int clCommandFillBufferKHR(SCL_RECORDING_PARAMETERS(cl_mem buffer, const void *pattern, size_t pattern_size,
                                                       size_t offset, size_t size))
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out))
        return call.status;
    return add_transfer(&call, command_buffer,
                        scl_transfers_fill_buffer(&call, buffer, pattern, pattern_size, offset, size), POINTS);
}

cl_int clCommandFillImageKHR(SCL_RECORDING_PARAMETERS(cl_mem image, const void *fill_color, const size_t *origin,
                                                      const size_t *region))
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out) ||
        !scl_validate_image_support(&call))
        return call.status;
    return add_transfer(&call, command_buffer, scl_transfers_fill_image(&call, image, fill_color, origin, region),
                        POINTS);
}

cl_int clCommandSVMMemcpyKHR(SCL_RECORDING_PARAMETERS(void *dst_ptr, const void *src_ptr, size_t size))
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out) ||
        !scl_validate_svm_support(&call))
        return call.status;
    return add_transfer(&call, command_buffer, scl_transfers_copy_memory(&call, dst_ptr, src_ptr, size), POINTS);
}

cl_int clCommandSVMMemFillKHR(SCL_RECORDING_PARAMETERS(void *svm_ptr, const void *pattern, size_t pattern_size,
                                                       size_t size))
{
    struct scl_call call = {.name = __func__};
    if (!check_plain(&call, command_buffer, queue, properties, wait_count, wait_list, handle_out) ||
        !scl_validate_svm_support(&call))
        return call.status;
    return add_transfer(&call, command_buffer, scl_transfers_fill_memory(&call, svm_ptr, pattern, pattern_size, size),
                        POINTS);
}

static bool check_launch_properties(struct scl_call *call, cl_command_buffer_khr buffer,
                                    struct scl_properties properties, const size_t *local)
{
    for (const uint64_t *pair = properties.words; pair && *pair; pair += 2) {
        bool is_fields = pair[0] == CL_MUTABLE_DISPATCH_UPDATABLE_FIELDS_KHR;
        uint64_t known = is_fields ? SCL_UPDATABLE_FIELDS : CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR;
        if ((!is_fields && pair[0] != CL_MUTABLE_DISPATCH_ASSERTS_KHR) || pair[1] & ~known)
            return scl_refuse(call, CL_INVALID_VALUE, "the property %#lx is not supported, or not as %#lx", pair[0],
                              pair[1]);
    }
    bool asserts = scl_properties_find(properties, CL_MUTABLE_DISPATCH_ASSERTS_KHR, 0) ||
                   scl_properties_find(buffer->properties, CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR, 0);
    return scl_validate_distinct_properties(call, properties, CL_INVALID_VALUE) &&
           (!asserts || local ||
            scl_refuse(call, CL_INVALID_VALUE, "an assertion about the number of groups needs local_work_size"));
}

struct scl_recorded *scl_command_buffer_record_launch(struct scl_call *call, const struct scl_dispatch *dispatch,
                                                      bool may_lack_arguments)
{
    struct scl_command *launch = NULL;
    if (!may_lack_arguments || dispatch->kernel->unset_count == 0)
        launch =
            scl_launch_create_or_refuse(call, dispatch->kernel, dispatch->info, dispatch->device, &dispatch->range);
    if (call->status != CL_SUCCESS) {
        scl_object_release(&dispatch->kernel->object);
        return NULL;
    }
    struct scl_recorded *recorded = scl_recorded_create(launch, dispatch);
    scl_validate_allocated(call, recorded);
    return recorded;
}

static struct scl_recorded *record_kernel(struct scl_call *call, cl_command_buffer_khr buffer,
                                          struct scl_properties properties, cl_kernel kernel,
                                          const struct scl_ndrange *request)
{
    struct scl_dispatch dispatch = {.device = buffer->queue->device};
    dispatch.info = scl_launch_read_range(call, kernel, dispatch.device, request, &dispatch.range);
    if (!dispatch.info)
        return NULL;
    scl_handles_use_arguments(kernel, call->name);
    dispatch.kernel = scl_kernel_clone(kernel);
    if (!scl_validate_allocated(call, dispatch.kernel))
        return NULL;
    bool arguments_can_follow = scl_command_buffer_is_mutable(buffer) &&
                                scl_command_buffer_fields(properties) & CL_MUTABLE_DISPATCH_ARGUMENTS_KHR;
    return scl_command_buffer_record_launch(call, &dispatch, arguments_can_follow);
}

cl_int clCommandNDRangeKernelKHR(SCL_RECORDING_PARAMETERS(cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                                                          const size_t *global, const size_t *local))
{
    struct scl_call call = {.name = __func__};
    struct scl_properties list = scl_properties_borrow(properties);
    if (!check_any(&call, command_buffer, queue, wait_count, wait_list) || !scl_validate_kernel(&call, kernel) ||
        !check_launch_properties(&call, command_buffer, list, local))
        return call.status;
    struct scl_recorded *recorded =
        record_kernel(&call, command_buffer, list, kernel, &(struct scl_ndrange){dimensions, offset, global, local});
    if (!recorded)
        return call.status;
    cl_mutable_command_khr handle = handle_out ? scl_command_buffer_create_handle(kernel, list) : NULL;
    if (handle_out && !scl_validate_allocated(&call, handle))
        scl_recorded_release(recorded);
    else if (add(&call, command_buffer, recorded, handle, POINTS) == CL_SUCCESS && handle_out)
        *handle_out = handle;
    return call.status;
}
