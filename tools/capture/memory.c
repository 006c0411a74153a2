/* Makes a capture's memory on any driver, and copies to it and from it. SVM stands in for USM where that is lacking. */
#include "tools/capture/stage.h"

#include "icd/kernel/listing.h"
#include "tools/command.h"

#define FIND(stage, name) ((name##_fn)scl_stage_find(stage, #name))

enum { KERNEL_ACCESS = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY };

static void *pointer_of(uint64_t address)
{
    return (void *)address; // NOLINT(performance-no-int-to-ptr)
}

static bool is_shared(const struct scl_captured_block *facts)
{
    return facts->kind >= SCL_BLOCK_SVM && facts->kind <= SCL_BLOCK_USM_SHARED;
}

static bool is_usm(const struct scl_stage *stage, const struct scl_captured_block *facts)
{
    return is_shared(facts) && facts->kind != SCL_BLOCK_SVM && FIND(stage, clMemBlockingFreeINTEL);
}

static void *allocate_shared(const struct scl_stage *stage, const struct scl_captured_block *facts)
{
    const struct scl_device *device = &stage->device;
    if (is_usm(stage, facts) && facts->kind == SCL_BLOCK_USM_HOST)
        return FIND(stage, clHostMemAllocINTEL)(device->context, NULL, facts->bytes, 0, NULL);
    if (is_usm(stage, facts))
        return (facts->kind == SCL_BLOCK_USM_DEVICE
                    ? FIND(stage, clDeviceMemAllocINTEL)
                    : FIND(stage, clSharedMemAllocINTEL))(device->context, device->id, NULL, facts->bytes, 0, NULL);
    /* The host is idle during the launch, so any grain will do. */
    cl_svm_mem_flags access = facts->flags & KERNEL_ACCESS;
    return device->api->clSVMAlloc
               ? device->api->clSVMAlloc(device->context, access ? access : CL_MEM_READ_WRITE, facts->bytes, 0)
               : NULL;
}

static void free_shared(const struct scl_stage *stage, size_t place)
{
    void *pointer = pointer_of(stage->addresses[place]);
    if (is_usm(stage, &stage->capture->blocks[place].facts))
        FIND(stage, clMemBlockingFreeINTEL)(stage->device.context, pointer);
    else
        stage->device.api->clSVMFree(stage->device.context, pointer);
}

static cl_mem create_buffer(struct scl_stage *stage, size_t place, cl_int *status)
{
    static const cl_mem_properties addressable[] = {CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, CL_TRUE, 0};
    const struct scl_captured_block *facts = &stage->capture->blocks[place].facts;
    const cl_icd_dispatch *api = stage->device.api;
    cl_mem_flags flags = facts->flags & KERNEL_ACCESS;
    if (facts->parent != SCL_NO_BLOCK && stage->objects[facts->parent])
        return api->clCreateSubBuffer(stage->objects[facts->parent], flags, CL_BUFFER_CREATE_TYPE_REGION,
                                      &(cl_buffer_region){facts->offset, facts->bytes}, status);
    if (facts->parent != SCL_NO_BLOCK)
        return api->clCreateBuffer(stage->device.context, flags | CL_MEM_USE_HOST_PTR, facts->bytes,
                                   pointer_of(stage->addresses[facts->parent] + facts->offset), status);
    if (!facts->address)
        return api->clCreateBuffer(stage->device.context, flags, facts->bytes, NULL, status);
    if (!scl_stage_find(stage, "clSetKernelArgDevicePointerEXT"))
        scl_command_fail("the capture needs cl_ext_buffer_device_address, which the driver lacks");
    cl_mem buffer =
        api->clCreateBufferWithProperties(stage->device.context, addressable, flags, facts->bytes, NULL, status);
    if (buffer)
        *status = api->clGetMemObjectInfo(buffer, CL_MEM_DEVICE_ADDRESS_EXT, sizeof *stage->addresses,
                                          &stage->addresses[place], NULL);
    return buffer;
}

static cl_mem create_image(const struct scl_stage *stage, const struct scl_captured_block *facts, cl_int *status)
{
    const struct scl_captured_image *image = &facts->image;
    bool is_in_buffer =
        facts->parent != SCL_NO_BLOCK && stage->capture->blocks[facts->parent].facts.kind == SCL_BLOCK_BUFFER;
    const cl_image_desc description = {
        .image_type = image->type,
        .image_width = image->size[0],
        .image_height = image->size[1],
        .image_depth = image->size[2],
        .image_array_size = image->size[2],
        .image_row_pitch = is_in_buffer && image->type == CL_MEM_OBJECT_IMAGE2D ? image->row_pitch : 0,
        .num_mip_levels = image->level_count > 1 ? image->level_count : 0,
        .mem_object = facts->parent == SCL_NO_BLOCK ? NULL : stage->objects[facts->parent],
    };
    return stage->device.api->clCreateImage(stage->device.context, facts->flags & KERNEL_ACCESS,
                                            &(cl_image_format){image->order, image->channel}, &description, NULL,
                                            status);
}

void scl_stage_create_memory(struct scl_stage *stage)
{
    const struct scl_capture *capture = stage->capture;
    for (size_t i = 0; i < capture->block_count; i++) {
        const struct scl_captured_block *facts = &capture->blocks[i].facts;
        cl_int status = CL_SUCCESS;
        if (facts->kind == SCL_BLOCK_BUFFER)
            stage->objects[i] = create_buffer(stage, i, &status);
        else if (facts->kind == SCL_BLOCK_IMAGE)
            stage->objects[i] = create_image(stage, facts, &status);
        else if (is_shared(facts))
            stage->addresses[i] = (uintptr_t)allocate_shared(stage, facts);
        if (is_shared(facts) && !stage->addresses[i])
            status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        if (status != CL_SUCCESS)
            scl_command_fail("the driver cannot make memory %zu (%s, %lu bytes): error %d", i,
                             scl_format_word(scl_format_block_kinds, facts->kind), facts->bytes, status);
    }
    /* softcl remembers what was freed, so its checker can tell. */
    for (size_t i = 0; stage->is_softcl && i < capture->block_count; i++)
        if (capture->blocks[i].facts.is_freed)
            free_shared(stage, i);
}

/* The API has the layers of a 1D array second, and the level after the last coordinate. */
static void spell_box(const struct scl_captured_image *image, const uint64_t origin[3], const uint64_t size[3],
                      uint32_t level, size_t api_origin[4], size_t api_region[3])
{
    bool swaps = image->type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    for (int i = 0; i < 3; i++) {
        api_origin[swaps && i ? 3 - i : i] = origin[i];
        api_region[swaps && i ? 3 - i : i] = size[i];
    }
    api_origin[3] = 0;
    api_origin[image->type == CL_MEM_OBJECT_IMAGE1D            ? 1
               : swaps || image->type == CL_MEM_OBJECT_IMAGE2D ? 2
                                                               : 3] += level;
}

static cl_int copy_image(const struct scl_stage *stage, size_t place, char *data, bool writes)
{
    const struct scl_captured_image *image = &stage->capture->blocks[place].facts.image;
    const cl_icd_dispatch *api = stage->device.api;
    cl_mem object = stage->objects[place];
    cl_int status = CL_SUCCESS;
    for (uint32_t level = 0; level < image->level_count && status == CL_SUCCESS; level++) {
        uint64_t size[3], bytes = scl_format_level(image, level, size);
        size_t origin[4], region[3];
        spell_box(image, (uint64_t[3]){0}, size, level, origin, region);
        status = writes
                     ? api->clEnqueueWriteImage(stage->queue, object, true, origin, region, 0, 0, data, 0, NULL, NULL)
                     : api->clEnqueueReadImage(stage->queue, object, true, origin, region, 0, 0, data, 0, NULL, NULL);
        data += bytes;
    }
    return status;
}

void scl_stage_copy(const struct scl_stage *stage, size_t place, char *data, bool writes)
{
    const struct scl_captured_block *facts = &stage->capture->blocks[place].facts;
    const cl_icd_dispatch *api = stage->device.api;
    cl_mem object = stage->objects[place];
    void *pointer = pointer_of(stage->addresses[place]), *to = writes ? pointer : data, *from = writes ? data : pointer;
    cl_int status = CL_SUCCESS;
    if (facts->kind == SCL_BLOCK_IMAGE)
        status = copy_image(stage, place, data, writes);
    else if (object && writes)
        status = api->clEnqueueWriteBuffer(stage->queue, object, true, 0, facts->bytes, data, 0, NULL, NULL);
    else if (object)
        status = api->clEnqueueReadBuffer(stage->queue, object, true, 0, facts->bytes, data, 0, NULL, NULL);
    else if (is_usm(stage, facts))
        status = FIND(stage, clEnqueueMemcpyINTEL)(stage->queue, true, to, from, facts->bytes, 0, NULL, NULL);
    else if (is_shared(facts))
        status = api->clEnqueueSVMMemcpy(stage->queue, true, to, from, facts->bytes, 0, NULL, NULL);
    else if (pointer)
        scl_stage_copy_variable(stage, place, data, writes);
    scl_stage_check(status, writes ? "write the captured memory" : "read the memory back");
}

/* The list of clSetKernelExecInfo in which the block belongs, or 0. */
static cl_kernel_exec_info list_of(const struct scl_stage *stage, const struct scl_captured_block *facts)
{
    return is_usm(stage, facts)                                ? CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL
           : is_shared(facts)                                  ? CL_KERNEL_EXEC_INFO_SVM_PTRS
           : facts->kind == SCL_BLOCK_BUFFER && facts->address ? CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT
                                                               : 0;
}

void scl_stage_declare_pointers(const struct scl_stage *stage)
{
    static const cl_kernel_exec_info lists[] = {CL_KERNEL_EXEC_INFO_SVM_PTRS, CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL,
                                                CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT};
    const struct scl_capture *capture = stage->capture;
    uint64_t *addresses = scl_command_allocate(capture->block_count * sizeof *addresses);
    for (size_t list = 0; list < SCL_COUNT(lists); list++) {
        size_t count = 0;
        for (size_t i = 0; i < capture->block_count; i++)
            if (list_of(stage, &capture->blocks[i].facts) == lists[list])
                addresses[count++] = stage->addresses[i];
        if (count)
            scl_stage_check(stage->device.api->clSetKernelExecInfo(stage->kernel, lists[list],
                                                                   count * sizeof *addresses, addresses),
                            "give the kernel its pointers");
        /* Intel's runtime wants these as well. */
        for (cl_kernel_exec_info kind = CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL;
             count && lists[list] == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL &&
             kind <= CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL;
             kind++)
            stage->device.api->clSetKernelExecInfo(stage->kernel, kind, sizeof(cl_bool), &(cl_bool){CL_TRUE});
    }
    free(addresses);
}

cl_int scl_stage_set_pointer(const struct scl_stage *stage, cl_uint index, uint64_t address)
{
    typedef cl_int device_pointer_function(cl_kernel, cl_uint, cl_ulong);
    cl_kernel_exec_info list = 0;
    for (size_t i = 0; address && !list && i < stage->capture->block_count; i++)
        if (stage->addresses[i] && address - stage->addresses[i] <= stage->capture->blocks[i].facts.bytes)
            list = list_of(stage, &stage->capture->blocks[i].facts);
    if (!address)
        return stage->device.api->clSetKernelArg(stage->kernel, index, sizeof(cl_mem), NULL);
    if (list == CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL)
        return FIND(stage, clSetKernelArgMemPointerINTEL)(stage->kernel, index, pointer_of(address));
    if (list == CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT)
        return ((device_pointer_function *)scl_stage_find(stage, "clSetKernelArgDevicePointerEXT"))(stage->kernel,
                                                                                                    index, address);
    return stage->device.api->clSetKernelArgSVMPointer(stage->kernel, index, pointer_of(address));
}

static void *map(const struct scl_stage *stage, const struct scl_captured_mapping *mapping)
{
    const struct scl_captured_block *facts = &stage->capture->blocks[mapping->block].facts;
    cl_map_flags flags = mapping->writes ? CL_MAP_WRITE : CL_MAP_READ;
    cl_mem object = stage->objects[mapping->block];
    void *start = pointer_of(stage->addresses[mapping->block] + mapping->origin[0]);
    if (facts->kind == SCL_BLOCK_SVM)
        return stage->device.api->clEnqueueSVMMap(stage->queue, true, flags, start, mapping->region[0], 0, NULL, NULL)
                   ? NULL
                   : start;
    if (facts->kind == SCL_BLOCK_BUFFER)
        return stage->device.api->clEnqueueMapBuffer(stage->queue, object, true, flags, mapping->origin[0],
                                                     mapping->region[0], 0, NULL, NULL, NULL);
    size_t origin[4], region[3], pitch;
    spell_box(&facts->image, mapping->origin, mapping->region, 0, origin, region);
    return stage->device.api->clEnqueueMapImage(stage->queue, object, true, flags, origin, region, &pitch, &pitch, 0,
                                                NULL, NULL, NULL);
}

void **scl_stage_restore_shadows(const struct scl_stage *stage)
{
    const struct scl_capture *capture = stage->capture;
    void **pointers = scl_command_allocate(capture->mapping_count * sizeof *pointers);
    if (!stage->is_softcl)
        return pointers;
    for (size_t i = 0; i < capture->mapping_count; i++)
        pointers[i] = map(stage, &capture->mappings[i]);
    scl_unset_function *mark_unset = (scl_unset_function *)scl_stage_find(stage, SCL_UNSET_FUNCTION);
    for (size_t i = 0; i < capture->block_count; i++)
        if (capture->blocks[i].unset)
            mark_unset(stage->objects[i], pointer_of(stage->addresses[i]), capture->blocks[i].unset,
                       capture->blocks[i].facts.bytes);
    return pointers;
}

void scl_stage_unmap(const struct scl_stage *stage, void **pointers)
{
    for (size_t i = 0; i < stage->capture->mapping_count; i++) {
        cl_mem object = stage->objects[stage->capture->mappings[i].block];
        if (pointers[i] && object)
            stage->device.api->clEnqueueUnmapMemObject(stage->queue, object, pointers[i], 0, NULL, NULL);
        else if (pointers[i])
            stage->device.api->clEnqueueSVMUnmap(stage->queue, pointers[i], 0, NULL, NULL);
    }
    stage->device.api->clFinish(stage->queue);
    free((void *)pointers);
}

void scl_stage_release_memory(const struct scl_stage *stage)
{
    for (size_t i = stage->capture->block_count; i-- > 0;) {
        const struct scl_captured_block *facts = &stage->capture->blocks[i].facts;
        if (stage->objects[i])
            stage->device.api->clReleaseMemObject(stage->objects[i]);
        else if (is_shared(facts) && stage->addresses[i] && !(facts->is_freed && stage->is_softcl))
            free_shared(stage, i);
    }
}
