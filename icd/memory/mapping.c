/* Mapping and unmapping. */
#include "runtime/memory/mapping.h"

#include "icd/base/submit.h"
#include "icd/base/validate.h"
#include "icd/memory/flags.h"
#include "icd/memory/region.h"
#include "runtime/check/application/application.h"

static bool check_flags(struct scl_call *call, cl_mem memory, cl_map_flags flags)
{
    return scl_flags_check_map(call, flags) && scl_flags_check_host_access(call, memory, flags);
}

static void *map(struct scl_call *call, cl_command_queue queue, struct scl_mapping mapping, cl_bool blocking,
                 cl_uint wait_count, const cl_event *wait_list, cl_event *event_out)
{
    if (!scl_validate_wait_list(call, wait_count, wait_list))
        return NULL;
    cl_int status = scl_mapping_add(&mapping);
    if (status == CL_INVALID_OPERATION)
        scl_refuse(call, status, "the region overlaps one that is already mapped for writing");
    if (status != CL_SUCCESS)
        return NULL;
    void *pointer = scl_mapping_pointer(&mapping);
    cl_command_type type = mapping.memory->type == CL_MEM_OBJECT_BUFFER ? CL_COMMAND_MAP_BUFFER : CL_COMMAND_MAP_IMAGE;
    struct scl_command *command = scl_mapping_create_map(&mapping);
    if (scl_submit_blocking(call, queue, type, command, blocking, wait_count, wait_list, event_out) == CL_SUCCESS)
        return pointer;
    scl_application_cancel_map(&mapping);
    scl_mapping_remove(mapping.memory, pointer, &mapping);
    return NULL;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint wait_count, const cl_event *wait_list, cl_event *event_out,
                         cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_place place;
    if (!scl_validate_queue(&call, queue) || !scl_validate_buffer(&call, "buffer", buffer) ||
        !scl_region_of_range(&call, buffer, offset, size, &place) ||
        !(size > 0 || scl_refuse(&call, CL_INVALID_VALUE, "size is 0")) || !check_flags(&call, buffer, flags))
        return scl_return(&call, NULL, status_out);
    struct scl_mapping mapping = {buffer, place.rectangle, {size, 1, 1}, flags};
    return scl_return(&call, map(&call, queue, mapping, blocking, wait_count, wait_list, event_out), status_out);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags,
                        const size_t *origin, const size_t *region, size_t *row_pitch, size_t *slice_pitch,
                        cl_uint wait_count, const cl_event *wait_list, cl_event *event_out, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_extent extent;
    struct scl_place place;
    if (!scl_validate_queue(&call, queue) || !scl_validate_image_support(&call) ||
        !scl_validate_image(&call, "image", image) ||
        !scl_region_of_image(&call, image, origin, region, &place, &extent) || !check_flags(&call, image, flags) ||
        !scl_validate_pointer(&call, "image_row_pitch", row_pitch) ||
        (scl_region_has_slices(image->type) && !scl_validate_pointer(&call, "image_slice_pitch", slice_pitch)))
        return scl_return(&call, NULL, status_out);
    *row_pitch = place.rectangle.row_pitch;
    if (slice_pitch)
        *slice_pitch = scl_region_has_slices(image->type) ? place.rectangle.slice_pitch : 0;
    struct scl_mapping mapping = {image, place.rectangle, extent, flags};
    return scl_return(&call, map(&call, queue, mapping, blocking, wait_count, wait_list, event_out), status_out);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *mapped_ptr, cl_uint wait_count,
                               const cl_event *wait_list, cl_event *event_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_mapping mapping;
    if (!scl_validate_queue(&call, queue) || !scl_validate_memory(&call, "memobj", memory) ||
        !scl_validate_wait_list(&call, wait_count, wait_list))
        return call.status;
    if (!scl_mapping_remove(memory, mapped_ptr, &mapping)) {
        scl_refuse(&call, CL_INVALID_VALUE, "mapped_ptr (%p) is not a mapping of memobj", mapped_ptr);
        return call.status;
    }
    struct scl_command *unmap = scl_mapping_create_unmap(&mapping);
    if (scl_submit(&call, queue, CL_COMMAND_UNMAP_MEM_OBJECT, unmap, wait_count, wait_list, event_out) != CL_SUCCESS)
        scl_mapping_add(&mapping);
    return call.status;
}
