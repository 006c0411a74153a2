/* The queries about a device that the extensions of the API add. */
#include "icd/device/device.h"
#include "icd/replay/command_buffer.h"
#include "runtime/startup/platform.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A UUID of version 8, the one whose bits are the maker's to choose. */
static cl_int reply_uuid(struct scl_reply *reply, const char *name, uint64_t number)
{
    XXH128_canonical_t uuid;
    XXH128_canonicalFromHash(&uuid, XXH3_128bits_withSeed(name, strlen(name), number));
    uuid.digest[6] = 0x80 | (uuid.digest[6] & 0x0f);
    uuid.digest[8] = 0x80 | (uuid.digest[8] & 0x3f);
    return scl_reply_bytes(reply, &uuid, CL_UUID_SIZE_KHR);
}

/* The same in every process that has the same settings. */
static uint64_t number_of(cl_device_id device)
{
    uint64_t number = device->parent ? (uint64_t)device->compute_units << 32 | (uint64_t)device->first_unit << 16 : 0;
    while (device->parent)
        device = device->parent;
    for (const cl_device_id *root = scl_platform()->devices; *root != device; root++)
        number++;
    return number;
}

static cl_int reply_identifier(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    switch (query) {
    case CL_DEVICE_UUID_KHR:
        return reply_uuid(reply, scl_machine()->processor.name, number_of(device));
    case CL_DRIVER_UUID_KHR:
        return reply_uuid(reply, "softcl " SOFTCL_VERSION, 0);
    case CL_DEVICE_LUID_KHR:
        return scl_reply_bytes(reply, (cl_uchar[CL_LUID_SIZE_KHR]){0}, CL_LUID_SIZE_KHR);
    default:
        /* Only Windows has LUIDs, and with them masks of nodes. */
        return SCL_REPLY(reply, cl_uint, 0);
    }
}

cl_int scl_device_reply_extension(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    const struct scl_profile *profile = scl_profile();
    if (query >= CL_DEVICE_UUID_KHR && query <= CL_DEVICE_NODE_MASK_KHR && profile->has[SCL_HAS_cl_khr_device_uuid])
        return reply_identifier(reply, device, query);
    if (query == CL_DEVICE_SEMAPHORE_TYPES_KHR && profile->has[SCL_HAS_cl_khr_semaphore])
        return SCL_REPLY(reply, cl_semaphore_type_khr, CL_SEMAPHORE_TYPE_BINARY_KHR);
    if (query == CL_DEVICE_CXX_FOR_OPENCL_NUMERIC_VERSION_EXT && profile->has[SCL_HAS_cl_ext_cxx_for_opencl])
        return SCL_REPLY(reply, cl_version, CL_MAKE_VERSION(1, 0, 0));
    /* No dot product is faster than the same arithmetic written out. */
    if ((query == CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_8BIT_KHR ||
         query == CL_DEVICE_INTEGER_DOT_PRODUCT_ACCELERATION_PROPERTIES_4x8BIT_PACKED_KHR) &&
        profile->has[SCL_HAS_cl_khr_integer_dot_product])
        return SCL_REPLY(reply, cl_device_integer_dot_product_acceleration_properties_khr, 0);

    const cl_bitfield atomics = CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |
                                CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT |
                                CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT;
    const cl_bitfield access = CL_UNIFIED_SHARED_MEMORY_ACCESS_INTEL | CL_UNIFIED_SHARED_MEMORY_ATOMIC_ACCESS_INTEL |
                               CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ACCESS_INTEL |
                               CL_UNIFIED_SHARED_MEMORY_CONCURRENT_ATOMIC_ACCESS_INTEL;
    const struct {
        enum scl_feature extension;
        cl_device_info query;
        cl_bitfield bits;
    } sets[] = {
        {SCL_HAS_cl_ext_float_atomics, CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT, atomics},
        {SCL_HAS_cl_ext_float_atomics, CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT, atomics},
        {SCL_HAS_cl_ext_float_atomics, CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT, atomics},
        {SCL_HAS_cl_khr_integer_dot_product, CL_DEVICE_INTEGER_DOT_PRODUCT_CAPABILITIES_KHR,
         CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_PACKED_KHR | CL_DEVICE_INTEGER_DOT_PRODUCT_INPUT_4x8BIT_KHR},
        {SCL_HAS_cl_khr_kernel_clock, CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR,
         CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR | CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR |
             CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR},
        {SCL_HAS_cl_khr_command_buffer, CL_DEVICE_COMMAND_BUFFER_CAPABILITIES_KHR,
         CL_COMMAND_BUFFER_CAPABILITY_KERNEL_PRINTF_KHR | CL_COMMAND_BUFFER_CAPABILITY_SIMULTANEOUS_USE_KHR |
             CL_COMMAND_BUFFER_CAPABILITY_DEVICE_SIDE_ENQUEUE_KHR * profile->has[SCL_HAS___opencl_c_device_enqueue]},
        {SCL_HAS_cl_khr_command_buffer, CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR, profile->queue_modes},
        {SCL_HAS_cl_khr_command_buffer, CL_DEVICE_COMMAND_BUFFER_REQUIRED_QUEUE_PROPERTIES_KHR, 0},
        {SCL_HAS_cl_khr_command_buffer_mutable_dispatch, CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR,
         SCL_UPDATABLE_FIELDS},
        {SCL_HAS_cl_intel_unified_shared_memory, CL_DEVICE_HOST_MEM_CAPABILITIES_INTEL, access},
        {SCL_HAS_cl_intel_unified_shared_memory, CL_DEVICE_DEVICE_MEM_CAPABILITIES_INTEL, access},
        {SCL_HAS_cl_intel_unified_shared_memory, CL_DEVICE_SINGLE_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, access},
        {SCL_HAS_cl_intel_unified_shared_memory, CL_DEVICE_CROSS_DEVICE_SHARED_MEM_CAPABILITIES_INTEL, access},
        {SCL_HAS_cl_intel_unified_shared_memory, CL_DEVICE_SHARED_SYSTEM_MEM_CAPABILITIES_INTEL,
         profile->svm & CL_DEVICE_SVM_FINE_GRAIN_SYSTEM ? access : 0},
    };
    for (size_t i = 0; i < SCL_COUNT(sets); i++)
        if (sets[i].query == query && profile->has[sets[i].extension])
            return SCL_REPLY(reply, cl_bitfield, sets[i].bits);
    return scl_reply_unknown(reply, query);
}
