/* clGetDeviceInfo. */
#include "abi/kernel.h"
#include "icd/base/validate.h"
#include "icd/device/device.h"
#include "icd/device/identity.h"
#include "icd/queue/device_queue.h"
#include "runtime/base/clock.h"
#include "runtime/device/device.h"
#include "runtime/device/topology.h"
#include "runtime/startup/platform.h"

#include <stdio.h>
#include <sys/param.h>

/* An answer that is one integer. */
struct number {
    cl_device_info query;
    unsigned bytes;
    uint64_t value;
};

enum { UINT = sizeof(cl_uint), BOOL = sizeof(cl_bool), ULONG = sizeof(cl_ulong), SIZE = sizeof(size_t) };

static bool find_number(struct number *found, const struct number *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (numbers[i].query == found->query) {
            *found = numbers[i];
            return true;
        }
    }
    return false;
}

static bool find_limit(struct number *found)
{
    const struct scl_limits *limits = &scl_profile()->limits;
    const bool *has = scl_profile()->has;
    uint64_t images = has[SCL_HAS___opencl_c_images];
    const struct number numbers[] = {
        {CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, UINT, 3},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, SIZE, limits->work_group},
        {CL_DEVICE_LOCAL_MEM_SIZE, ULONG, limits->local_bytes},
        {CL_DEVICE_GLOBAL_MEM_SIZE, ULONG, limits->global_bytes},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, ULONG, limits->allocation_bytes},
        {CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, ULONG, limits->constant_bytes},
        {CL_DEVICE_MAX_CONSTANT_ARGS, UINT, limits->constant_arguments},
        {CL_DEVICE_MAX_PARAMETER_SIZE, SIZE, limits->parameter_bytes},
        {CL_DEVICE_PRINTF_BUFFER_SIZE, SIZE, limits->printf_bytes},
        {CL_DEVICE_IMAGE_SUPPORT, BOOL, images},
        {CL_DEVICE_MAX_SAMPLERS, UINT, images * limits->samplers},
        {CL_DEVICE_MAX_READ_IMAGE_ARGS, UINT, images * limits->read_images},
        {CL_DEVICE_MAX_WRITE_IMAGE_ARGS, UINT, images * limits->write_images},
        {CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS, UINT, has[SCL_HAS___opencl_c_read_write_images] * limits->write_images},
        {CL_DEVICE_IMAGE_PITCH_ALIGNMENT, UINT, has[SCL_HAS_cl_khr_image2d_from_buffer]},
        {CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT, UINT, has[SCL_HAS_cl_khr_image2d_from_buffer]},
        {CL_DEVICE_IMAGE2D_MAX_WIDTH, SIZE, images * limits->image2d_pixels},
        {CL_DEVICE_IMAGE2D_MAX_HEIGHT, SIZE, images * limits->image2d_pixels},
        {CL_DEVICE_IMAGE3D_MAX_WIDTH, SIZE, images * limits->image3d_pixels},
        {CL_DEVICE_IMAGE3D_MAX_HEIGHT, SIZE, images * limits->image3d_pixels},
        {CL_DEVICE_IMAGE3D_MAX_DEPTH, SIZE, images * limits->image3d_pixels},
        {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE, SIZE, images * limits->image_buffer_pixels},
        {CL_DEVICE_IMAGE_MAX_ARRAY_SIZE, SIZE, images * limits->image_array_layers},
    };
    return find_number(found, numbers, SCL_COUNT(numbers));
}

/* Scalar code is preferred, because the vector engine fills the lanes with work-items. */
static bool find_arithmetic(struct number *found)
{
    const struct scl_profile *profile = scl_profile();
    uint64_t fp16 = profile->has[SCL_HAS_cl_khr_fp16], fp64 = profile->has[SCL_HAS_cl_khr_fp64];
    uint64_t vector_bytes = profile->separate_memory ? 0 : scl_machine()->processor.vector_bytes;
    const uint64_t least = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
    const uint64_t full = least | CL_FP_DENORM | CL_FP_ROUND_TO_ZERO | CL_FP_ROUND_TO_INF | CL_FP_FMA;
    uint64_t single = full | (profile->version >= 120 ? CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT : 0);
#define LANES(bytes) MIN(MAX(vector_bytes / (bytes), 1), 16)
    const struct number numbers[] = {
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, UINT, 1},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, UINT, 1},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, UINT, 1},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, UINT, 1},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF, UINT, fp16},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, UINT, 1},
        {CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, UINT, fp64},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, UINT, LANES(1)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, UINT, LANES(2)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, UINT, LANES(4)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, UINT, LANES(8)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF, UINT, fp16 ? LANES(4) : 0},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, UINT, LANES(4)},
        {CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, UINT, fp64 ? LANES(8) : 0},
        {CL_DEVICE_HALF_FP_CONFIG, ULONG, fp16 ? least | CL_FP_DENORM : 0},
        {CL_DEVICE_SINGLE_FP_CONFIG, ULONG, profile->least ? least : single},
        {CL_DEVICE_DOUBLE_FP_CONFIG, ULONG, fp64 ? full : 0},
        {CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE, SIZE,
         MIN(profile->warp_size ? profile->warp_size : scl_machine()->processor.vector_bytes / sizeof(float),
             profile->limits.work_group)},
    };
#undef LANES
    return find_number(found, numbers, SCL_COUNT(numbers));
}

static bool find_capability(struct number *found, cl_device_id device)
{
    const struct scl_profile *profile = scl_profile();
    const struct number numbers[] = {
        {CL_DEVICE_TYPE, ULONG, profile->type},
        {CL_DEVICE_VENDOR_ID, UINT, 0},
        {CL_DEVICE_MAX_COMPUTE_UNITS, UINT, device->compute_units},
        {CL_DEVICE_PARTITION_MAX_SUB_DEVICES, UINT, scl_device_is_divisible(device) ? device->compute_units : 0},
        {CL_DEVICE_REFERENCE_COUNT, UINT, scl_object_references(&device->object)},
        {CL_DEVICE_ADDRESS_BITS, UINT, 64},
        {CL_DEVICE_ENDIAN_LITTLE, BOOL, CL_TRUE},
        {CL_DEVICE_MEM_BASE_ADDR_ALIGN, UINT, (uint64_t)8 * SCL_MAX_ALIGNMENT},
        {CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, UINT, SCL_MAX_ALIGNMENT},
        {CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, UINT, CL_READ_WRITE_CACHE},
        {CL_DEVICE_LOCAL_MEM_TYPE, UINT, profile->separate_memory ? CL_LOCAL : CL_GLOBAL},
        {CL_DEVICE_HOST_UNIFIED_MEMORY, BOOL, !profile->separate_memory},
        {CL_DEVICE_ERROR_CORRECTION_SUPPORT, BOOL, CL_FALSE},
        {CL_DEVICE_PROFILING_TIMER_RESOLUTION, SIZE, scl_clock_resolution_ns()},
        {CL_DEVICE_AVAILABLE, BOOL, CL_TRUE},
        {CL_DEVICE_COMPILER_AVAILABLE, BOOL, CL_TRUE},
        {CL_DEVICE_LINKER_AVAILABLE, BOOL, CL_TRUE},
        {CL_DEVICE_EXECUTION_CAPABILITIES, ULONG, profile->execution},
        {CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, ULONG, profile->queue_modes},
        {CL_DEVICE_SVM_CAPABILITIES, ULONG, profile->svm},
        {CL_DEVICE_PREFERRED_INTEROP_USER_SYNC, BOOL, CL_TRUE},
    };
    return find_number(found, numbers, SCL_COUNT(numbers));
}

static uint64_t atomic_capabilities(void)
{
    const bool *has = scl_profile()->has;
    return CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |
           (has[SCL_HAS___opencl_c_atomic_order_acq_rel] ? CL_DEVICE_ATOMIC_ORDER_ACQ_REL : 0) |
           (has[SCL_HAS___opencl_c_atomic_order_seq_cst] ? CL_DEVICE_ATOMIC_ORDER_SEQ_CST : 0) |
           (has[SCL_HAS___opencl_c_atomic_scope_device] ? CL_DEVICE_ATOMIC_SCOPE_DEVICE : 0) |
           (has[SCL_HAS___opencl_c_atomic_scope_all_devices] ? CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES : 0);
}

/* The optional features of the kernel language. */
static bool find_language_feature(struct number *found)
{
    const struct scl_profile *profile = scl_profile();
    const bool *has = profile->has;
    uint64_t sub_groups = has[SCL_HAS___opencl_c_subgroups];
    uint64_t variables = has[SCL_HAS___opencl_c_program_scope_global_variables];
    const struct number numbers[] = {
        {CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES, ULONG, atomic_capabilities()},
        {CL_DEVICE_ATOMIC_FENCE_CAPABILITIES, ULONG,
         atomic_capabilities() | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |
             (profile->least ? 0 : CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM)},
        {CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT, BOOL,
         has[SCL_HAS___opencl_c_work_group_collective_functions]},
        {CL_DEVICE_MAX_NUM_SUB_GROUPS, UINT, sub_groups * howmany(profile->limits.work_group, SCL_MIN_SUB_GROUP_SIZE)},
        {CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS, BOOL, sub_groups},
        {CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT, BOOL, has[SCL_HAS___opencl_c_generic_address_space]},
        {CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT, BOOL, profile->non_uniform_groups},
        {CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, SIZE, variables * profile->limits.variable_bytes},
        {CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE, SIZE, variables * profile->limits.variable_bytes},
    };
    return find_number(found, numbers, SCL_COUNT(numbers));
}

/* Only memory limits the counts here, so they are nominal. */
static bool find_pipes_and_queues(struct number *found)
{
    const struct scl_profile *profile = scl_profile();
    uint64_t pipes = profile->has[SCL_HAS___opencl_c_pipes], queues = profile->has[SCL_HAS___opencl_c_device_enqueue];
    const struct number numbers[] = {
        {CL_DEVICE_PIPE_SUPPORT, BOOL, pipes},
        {CL_DEVICE_MAX_PIPE_ARGS, UINT, pipes * 64},
        {CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS, UINT, pipes * 64},
        {CL_DEVICE_PIPE_MAX_PACKET_SIZE, UINT, pipes * profile->limits.packet_bytes},
        {CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES, ULONG,
         queues * (CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT)},
        {CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES, ULONG, queues * profile->queue_modes},
        {CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE, UINT, queues * SCL_DEVICE_QUEUE_PREFERRED_BYTES},
        {CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE, UINT, queues * SCL_DEVICE_QUEUE_MAX_BYTES},
        {CL_DEVICE_MAX_ON_DEVICE_QUEUES, UINT, queues * 16},
        {CL_DEVICE_MAX_ON_DEVICE_EVENTS, UINT, queues * 65536},
    };
    return find_number(found, numbers, SCL_COUNT(numbers));
}

/* Preferences that the device does not have. */
static bool find_zero(struct number *found)
{
    static const struct number numbers[] = {
        {CL_DEVICE_PREFERRED_PLATFORM_ATOMIC_ALIGNMENT, UINT, 0},
        {CL_DEVICE_PREFERRED_GLOBAL_ATOMIC_ALIGNMENT, UINT, 0},
        {CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT, UINT, 0},
    };
    return find_number(found, numbers, SCL_COUNT(numbers));
}

static cl_int reply_number(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    struct number found = {.query = query};
    if (!find_limit(&found) && !find_arithmetic(&found) && !find_capability(&found, device) &&
        !find_language_feature(&found) && !find_pipes_and_queues(&found) && !find_zero(&found))
        return scl_device_reply_extension(reply, device, query);
    return found.bytes == UINT ? SCL_REPLY(reply, cl_uint, (cl_uint)found.value)
                               : SCL_REPLY(reply, cl_ulong, found.value);
}

static cl_int reply_partition_schemes(struct scl_reply *reply, cl_device_id device)
{
    static const cl_device_partition_property schemes[] = {CL_DEVICE_PARTITION_EQUALLY, CL_DEVICE_PARTITION_BY_COUNTS,
                                                           CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN};
    if (!scl_device_is_divisible(device))
        return SCL_REPLY(reply, cl_device_partition_property, 0);
    return scl_reply_bytes(reply, schemes,
                           sizeof schemes - (scl_device_affinity_domains(device) ? 0 : sizeof *schemes));
}

/* The newest version of OpenCL C that includes all before it. */
static unsigned whole_language(void)
{
    return scl_profile_has_language(200) ? 200 : MIN(scl_profile()->version, 120);
}

static cl_int reply_languages(struct scl_reply *reply)
{
    static const unsigned versions[] = {100, 110, 120, 200, 300, 310};
    cl_name_version languages[SCL_COUNT(versions)];
    size_t count = 0;
    for (size_t i = 0; i < SCL_COUNT(versions); i++)
        if (scl_profile_has_language(versions[i]))
            languages[count++] = (cl_name_version){scl_identity_number(versions[i]), "OpenCL C"};
    return scl_reply_bytes(reply, languages, count * sizeof *languages);
}

static cl_int reply_text(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    switch (query) {
    case CL_DEVICE_NAME:
        return scl_reply_string(reply, scl_machine()->processor.name);
    case CL_DEVICE_VENDOR:
        return scl_reply_string(reply, SCL_VENDOR);
    case CL_DRIVER_VERSION:
        return scl_reply_string(reply, SOFTCL_VERSION);
    case CL_DEVICE_PROFILE:
        return scl_reply_string(reply, "FULL_PROFILE");
    case CL_DEVICE_VERSION:
        return scl_identity_reply_version(reply, "", scl_profile()->version);
    case CL_DEVICE_NUMERIC_VERSION:
        return scl_identity_reply_numeric_version(reply);
    case CL_DEVICE_OPENCL_C_VERSION:
        return scl_identity_reply_version(reply, " C", whole_language());
    case CL_DEVICE_OPENCL_C_NUMERIC_VERSION_KHR:
        return SCL_REPLY(reply, cl_version, scl_identity_number(whole_language()));
    case CL_DEVICE_OPENCL_C_ALL_VERSIONS:
        return reply_languages(reply);
    case CL_DEVICE_OPENCL_C_FEATURES:
        return scl_identity_reply_features(reply, true);
    case CL_DEVICE_EXTENSIONS:
        return scl_reply_string(reply, scl_profile()->extensions);
    case CL_DEVICE_EXTENSIONS_WITH_VERSION:
        return scl_identity_reply_features(reply, false);
    case CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED:
        /* The specification's value for a driver that Khronos has not reviewed. */
        return scl_reply_string(reply, "v0000-01-01-00");
    case CL_DEVICE_BUILT_IN_KERNELS:
        return scl_reply_string(reply, "");
    case CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION:
        return scl_reply_bytes(reply, NULL, 0);
    case CL_DEVICE_IL_VERSION:
    case CL_DEVICE_ILS_WITH_VERSION:
    case CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS:
    case CL_DEVICE_SPIRV_EXTENSIONS:
    case CL_DEVICE_SPIRV_CAPABILITIES:
        return scl_identity_reply_spirv(reply, query);
    default:
        return reply_number(reply, device, query);
    }
}

/* Whether an extension that the profile has gives the query, under the number that a later version took over. */
static bool is_from_extension(cl_device_info query)
{
    const bool *has = scl_profile()->has;
    if (query >= CL_DEVICE_NUMERIC_VERSION && query <= CL_DEVICE_BUILT_IN_KERNELS_WITH_VERSION)
        return has[SCL_HAS_cl_khr_extended_versioning];
    return query >= CL_DEVICE_UUID_KHR && query <= CL_DEVICE_NODE_MASK_KHR && has[SCL_HAS_cl_khr_device_uuid];
}

/* Each version's queries are numbered after those of the one before. */
static unsigned version_of(cl_device_info query)
{
    if (query < CL_DEVICE_LINKER_AVAILABLE || query > CL_DEVICE_LATEST_CONFORMANCE_VERSION_PASSED ||
        is_from_extension(query))
        return 110;
    /* cl_khr_image2d_from_buffer brought two of 2.0's to 1.2. */
    if (query <= CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT)
        return 120;
    if (query <= CL_DEVICE_PREFERRED_LOCAL_ATOMIC_ALIGNMENT)
        return 200;
    return query <= CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS ? 210 : 300;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_device(&call, device) || !scl_reply_since(&reply, query, version_of(query)))
        return call.status;

    size_t group = scl_profile()->limits.work_group;
    switch (query) {
    case CL_DEVICE_PLATFORM:
        return SCL_REPLY(&reply, cl_platform_id, scl_platform());
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return scl_reply_bytes(&reply, (size_t[]){group, group, group}, sizeof(size_t[3]));
    case CL_DEVICE_SUB_GROUP_SIZES_INTEL:
        if (!scl_profile()->has[SCL_HAS_cl_intel_required_subgroup_size])
            return scl_reply_unknown(&reply, query);
        return scl_reply_bytes(&reply, (size_t[]){4, 8, 16, 32, 64}, sizeof(size_t[5]));
    case CL_DEVICE_MAX_CLOCK_FREQUENCY:
        return SCL_REPLY(&reply, cl_uint, scl_machine_clock_mhz());
    case CL_DEVICE_GLOBAL_MEM_CACHE_SIZE:
        return SCL_REPLY(&reply, cl_ulong, scl_topology_cache().bytes);
    case CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE:
        return SCL_REPLY(&reply, cl_uint, scl_topology_cache().line_bytes);
    case CL_DEVICE_PARENT_DEVICE:
        return SCL_REPLY(&reply, cl_device_id, device->parent);
    case CL_DEVICE_PARTITION_PROPERTIES:
        return reply_partition_schemes(&reply, device);
    case CL_DEVICE_PARTITION_AFFINITY_DOMAIN:
        return SCL_REPLY(&reply, cl_device_affinity_domain, scl_device_affinity_domains(device));
    case CL_DEVICE_PARTITION_TYPE:
        return scl_reply_bytes(&reply, device->partition.words, device->partition.bytes);
    default:
        return reply_text(&reply, device, query);
    }
}
