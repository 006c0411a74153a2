/* What the driver offers and older OpenCL headers lack. It is part of runtime/base/opencl.h, and agrees with newer
 * ones. */
#pragma once

#include <CL/cl_ext.h>

/* OpenCL 3.1. Its other names have the values of the extensions that it took in. */
cl_int clGetKernelSuggestedLocalWorkSize(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                         const size_t *offset, const size_t *global, size_t *local_out);

#ifndef CL_DEVICE_SPIRV_CAPABILITIES
#define CL_DEVICE_SPIRV_EXTENDED_INSTRUCTION_SETS 0x12B9
#define CL_DEVICE_SPIRV_EXTENSIONS 0x12BA
#define CL_DEVICE_SPIRV_CAPABILITIES 0x12BB
#endif

#ifndef cl_khr_kernel_clock
#define CL_DEVICE_KERNEL_CLOCK_CAPABILITIES_KHR 0x1076
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_DEVICE_KHR (1 << 0)
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_WORK_GROUP_KHR (1 << 1)
#define CL_DEVICE_KERNEL_CLOCK_SCOPE_SUB_GROUP_KHR (1 << 2)
#endif

#ifndef cl_ext_float_atomics
#define CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT 0x4231
#define CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT 0x4232
#define CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT 0x4233
#define CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT (1 << 0)
#define CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT (1 << 1)
#define CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT (1 << 2)
#define CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT (1 << 16)
#define CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT (1 << 17)
#define CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT (1 << 18)
#endif

#ifndef cl_ext_immutable_memory_objects
#define CL_MEM_IMMUTABLE_EXT (1 << 6)
#endif

#ifndef cl_ext_buffer_device_address
#define CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT 0x5000
#define CL_MEM_DEVICE_ADDRESS_EXT 0x5001
#define CL_KERNEL_EXEC_INFO_DEVICE_PTRS_EXT 0x5002
#endif

#ifndef CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR
#define CL_CONTEXT_MEMORY_INITIALIZE_LOCAL_KHR (1 << 0)
#define CL_CONTEXT_MEMORY_INITIALIZE_PRIVATE_KHR (1 << 1)
#endif

#ifndef CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR
#define CL_SEMAPHORE_DEVICE_HANDLE_LIST_KHR 0x2053
#endif

/* cl_khr_command_buffer 0.9.8 and its mutable dispatch 0.9.5. */
#ifndef CL_COMMAND_BUFFER_CONTEXT_KHR
#define CL_COMMAND_BUFFER_CONTEXT_KHR 0x1299
#endif
#ifndef CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR
#define CL_DEVICE_COMMAND_BUFFER_SUPPORTED_QUEUE_PROPERTIES_KHR 0x129A
#endif
#ifndef CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR
#define CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR 0x12A2
#endif
#ifndef CL_COMMAND_BUFFER_STATE_FINALIZED_KHR
#define CL_COMMAND_BUFFER_STATE_FINALIZED_KHR 2
#endif
#ifndef CL_MUTABLE_DISPATCH_ASSERTS_KHR
#define CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B7
#define CL_MUTABLE_DISPATCH_ASSERTS_KHR 0x12B8
#define CL_MUTABLE_DISPATCH_ASSERT_NO_ADDITIONAL_WORK_GROUPS_KHR (1 << 0)
#endif
#undef CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR
#define CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR 0

/* cl_mutable_dispatch_config_khr, as it is at this revision. */
struct scl_dispatch_config {
    cl_mutable_command_khr command;
    cl_uint num_args, num_svm_args, num_exec_infos, work_dim;
    const cl_mutable_dispatch_arg_khr *arg_list, *arg_svm_list;
    const cl_mutable_dispatch_exec_info_khr *exec_info_list;
    const size_t *global_work_offset, *global_work_size, *local_work_size;
};

/* The parameters of a function that records a command: its own, between those that all of them have. */
#define SCL_RECORDING_PARAMETERS(...)                                                                                  \
    cl_command_buffer_khr command_buffer, cl_command_queue queue, const cl_properties *properties,                     \
        __VA_ARGS__ __VA_OPT__(, ) cl_uint wait_count, const cl_sync_point_khr *wait_list,                             \
        cl_sync_point_khr *point_out, cl_mutable_command_khr *handle_out

cl_int clCommandBarrierWithWaitListKHR(SCL_RECORDING_PARAMETERS());
cl_int clCommandCopyBufferKHR(SCL_RECORDING_PARAMETERS(cl_mem src_buffer, cl_mem dst_buffer, size_t src_offset,
                                                       size_t dst_offset, size_t size));
cl_int clCommandCopyBufferRectKHR(SCL_RECORDING_PARAMETERS(
    cl_mem src_buffer, cl_mem dst_buffer, const size_t *src_origin, const size_t *dst_origin, const size_t *region,
    size_t src_row_pitch, size_t src_slice_pitch, size_t dst_row_pitch, size_t dst_slice_pitch));
cl_int clCommandCopyBufferToImageKHR(SCL_RECORDING_PARAMETERS(cl_mem src_buffer, cl_mem dst_image, size_t src_offset,
                                                              const size_t *dst_origin, const size_t *region));
cl_int clCommandCopyImageKHR(SCL_RECORDING_PARAMETERS(cl_mem src_image, cl_mem dst_image, const size_t *src_origin,
                                                      const size_t *dst_origin, const size_t *region));
cl_int clCommandCopyImageToBufferKHR(SCL_RECORDING_PARAMETERS(cl_mem src_image, cl_mem dst_buffer,
                                                              const size_t *src_origin, const size_t *region,
                                                              size_t dst_offset));
cl_int clCommandFillBufferKHR(SCL_RECORDING_PARAMETERS(cl_mem buffer, const void *pattern, size_t pattern_size,
                                                       size_t offset, size_t size));
cl_int clCommandFillImageKHR(SCL_RECORDING_PARAMETERS(cl_mem image, const void *fill_color, const size_t *origin,
                                                      const size_t *region));
cl_int clCommandSVMMemcpyKHR(SCL_RECORDING_PARAMETERS(void *dst_ptr, const void *src_ptr, size_t size));
cl_int clCommandSVMMemFillKHR(SCL_RECORDING_PARAMETERS(void *svm_ptr, const void *pattern, size_t pattern_size,
                                                       size_t size));
cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr command_buffer, cl_uint count, const cl_uint *types,
                                  const void **configs);

#ifndef CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL
#define CL_COMMAND_READ_GLOBAL_VARIABLE_INTEL 0x418E
#define CL_COMMAND_WRITE_GLOBAL_VARIABLE_INTEL 0x418F
#endif
