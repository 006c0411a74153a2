/* The entry points of cl_khr_command_buffer_mutable_dispatch. */
#include "icd/base/extensions.h"
#include "icd/kernel/kernel.h"
#include "icd/kernel/launch.h"
#include "icd/replay/command_buffer.h"

static bool check_fields(struct scl_call *call, const struct scl_dispatch_config *config)
{
    cl_mutable_dispatch_fields_khr changed =
        (config->global_work_offset ? CL_MUTABLE_DISPATCH_GLOBAL_OFFSET_KHR : 0) |
        (config->global_work_size ? CL_MUTABLE_DISPATCH_GLOBAL_SIZE_KHR : 0) |
        (config->local_work_size ? CL_MUTABLE_DISPATCH_LOCAL_SIZE_KHR : 0) |
        (config->num_args || config->num_svm_args ? CL_MUTABLE_DISPATCH_ARGUMENTS_KHR : 0) |
        (config->num_exec_infos ? CL_MUTABLE_DISPATCH_EXEC_INFO_KHR : 0);
    cl_mutable_dispatch_fields_khr fields = scl_command_buffer_fields(config->command->properties);
    return !(changed & ~fields) ||
           scl_refuse(call, CL_INVALID_OPERATION, "the fields to change (%#lx) exceed the updatable ones (%#lx)",
                      changed, fields);
}

static bool check_config(struct scl_call *call, cl_command_buffer_khr buffer, cl_uint type,
                         const struct scl_dispatch_config *config)
{
    if (type != CL_STRUCTURE_TYPE_MUTABLE_DISPATCH_CONFIG_KHR)
        return scl_refuse(call, CL_INVALID_VALUE, "the type of a config (%u) is unknown", type);
    return scl_validate_pointer(call, "an element of configs", config) &&
           scl_validate_handle(call, "command", config->command, SCL_KIND_MUTABLE_COMMAND) &&
           (config->command->buffer == buffer ||
            scl_refuse(call, CL_INVALID_MUTABLE_COMMAND_KHR, "command is another command buffer's")) &&
           check_fields(call, config) && scl_validate_list(call, "arg_list", config->num_args, config->arg_list) &&
           scl_validate_list(call, "arg_svm_list", config->num_svm_args, config->arg_svm_list) &&
           scl_validate_list(call, "exec_info_list", config->num_exec_infos, config->exec_info_list);
}

static bool is_uniform(const struct scl_launch *range)
{
    for (int i = 0; i < 3; i++)
        if (range->local_size[i] && range->global_size[i] % range->local_size[i])
            return false;
    return true;
}

static bool change_range(struct scl_call *call, struct scl_dispatch *dispatch, const struct scl_dispatch_config *config)
{
    const struct scl_launch old = dispatch->range;
    if (config->work_dim && config->work_dim != old.dimensions)
        return scl_refuse(call, CL_INVALID_OPERATION, "work_dim (%u) differs from the recorded %u", config->work_dim,
                          (cl_uint)old.dimensions);
    const size_t *old_local = old.local_size[0] ? old.local_size : NULL;
    const struct scl_ndrange request = {
        old.dimensions,
        config->global_work_offset ? config->global_work_offset : old.global_offset,
        config->global_work_size ? config->global_work_size : old.global_size,
        config->local_work_size ? config->local_work_size : old_local,
    };
    return scl_launch_read_range(call, dispatch->kernel, dispatch->device, &request, &dispatch->range) &&
           (is_uniform(&old) == is_uniform(&dispatch->range) ||
            scl_refuse(call, CL_INVALID_OPERATION, "the new sizes change whether the groups are uniform"));
}

static bool change_arguments(struct scl_call *call, cl_kernel kernel, const struct scl_dispatch_config *config)
{
    bool valid = true;
    for (cl_uint i = 0; valid && i < config->num_args; i++) {
        const cl_mutable_dispatch_arg_khr *argument = &config->arg_list[i];
        valid = scl_argument_set(call, kernel, argument->arg_index, argument->arg_size, argument->arg_value);
    }
    for (cl_uint i = 0; valid && i < config->num_svm_args; i++)
        valid =
            scl_argument_set_svm(call, kernel, config->arg_svm_list[i].arg_index, config->arg_svm_list[i].arg_value);
    for (cl_uint i = 0; valid && i < config->num_exec_infos; i++) {
        const cl_mutable_dispatch_exec_info_khr *info = &config->exec_info_list[i];
        valid = scl_validate_exec_info(call, info->param_name, info->param_value_size, info->param_value);
        kernel->has_execution_info = true;
    }
    return valid;
}

static bool apply(struct scl_call *call, struct scl_recording *recording, const struct scl_dispatch_config *config)
{
    struct scl_recorded **place = &recording->commands[config->command->index];
    struct scl_dispatch dispatch = (*place)->dispatch;
    if (!change_range(call, &dispatch, config))
        return false;
    dispatch.kernel = scl_kernel_clone(dispatch.kernel);
    if (!scl_validate_allocated(call, dispatch.kernel))
        return false;
    if (!change_arguments(call, dispatch.kernel, config)) {
        scl_object_release(&dispatch.kernel->object);
        return false;
    }
    struct scl_recorded *changed = scl_command_buffer_record_launch(call, &dispatch, true);
    if (!changed)
        return false;
    scl_recorded_release(*place);
    *place = changed;
    return true;
}

/* Works on a copy, so that a refusal changes nothing. Returns false if another thread's update came between. */
static bool try_update(struct scl_call *call, cl_command_buffer_khr buffer, cl_uint count, const void **configs)
{
    struct scl_recording *original = scl_command_buffer_recording(buffer), *changed = scl_recording_create(original);
    bool valid = scl_validate_allocated(call, changed);
    for (cl_uint i = 0; valid && i < count; i++)
        valid = apply(call, changed, configs[i]);
    bool done = !valid || scl_command_buffer_replace(buffer, original, changed);
    scl_recording_release(changed);
    scl_recording_release(original);
    return done;
}

static bool check_updatable(struct scl_call *call, cl_command_buffer_khr buffer)
{
    if (buffer->state == CL_COMMAND_BUFFER_STATE_RECORDING_KHR)
        return scl_refuse(call, CL_INVALID_OPERATION, "command_buffer has not been finalised");
    return scl_command_buffer_is_mutable(buffer) ||
           scl_refuse(call, CL_INVALID_OPERATION, "command_buffer was made without CL_COMMAND_BUFFER_MUTABLE_KHR");
}

cl_int clUpdateMutableCommandsKHR(cl_command_buffer_khr command_buffer, cl_uint count, const cl_uint *types,
                                  const void **configs)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_command_buffer(&call, command_buffer) || !check_updatable(&call, command_buffer) ||
        !scl_validate_list(&call, "config_types", count, types) ||
        !scl_validate_list(&call, "configs", count, (const void *)configs))
        return call.status;
    for (cl_uint i = 0; i < count; i++)
        if (!check_config(&call, command_buffer, types[i], configs[i]))
            return call.status;
    while (!try_update(&call, command_buffer, count, configs))
        continue;
    return call.status;
}

cl_int clGetMutableCommandInfoKHR(cl_mutable_command_khr command, cl_mutable_command_info_khr query,
                                  size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_handle(&call, "command", command, SCL_KIND_MUTABLE_COMMAND))
        return call.status;
    call.context = command->buffer->queue->context;
    const struct scl_launch range = scl_command_buffer_range(command);

    switch (query) {
    case CL_MUTABLE_COMMAND_COMMAND_QUEUE_KHR:
        return SCL_REPLY(&reply, cl_command_queue, command->buffer->queue);
    case CL_MUTABLE_COMMAND_COMMAND_BUFFER_KHR:
        return SCL_REPLY(&reply, cl_command_buffer_khr, command->buffer);
    case CL_MUTABLE_COMMAND_COMMAND_TYPE_KHR:
        return SCL_REPLY(&reply, cl_command_type, CL_COMMAND_NDRANGE_KERNEL);
    case CL_MUTABLE_COMMAND_PROPERTIES_ARRAY_KHR:
        return scl_reply_bytes(&reply, command->properties.words, command->properties.bytes);
    case CL_MUTABLE_DISPATCH_KERNEL_KHR:
        return SCL_REPLY(&reply, cl_kernel, command->kernel);
    case CL_MUTABLE_DISPATCH_DIMENSIONS_KHR:
        return SCL_REPLY(&reply, cl_uint, range.dimensions);
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_OFFSET_KHR:
        return scl_reply_bytes(&reply, range.global_offset, range.dimensions * sizeof(size_t));
    case CL_MUTABLE_DISPATCH_GLOBAL_WORK_SIZE_KHR:
        return scl_reply_bytes(&reply, range.global_size, range.dimensions * sizeof(size_t));
    case CL_MUTABLE_DISPATCH_LOCAL_WORK_SIZE_KHR:
        return scl_reply_bytes(&reply, range.local_size, range.dimensions * sizeof(size_t));
    default:
        return scl_reply_unknown(&reply, query);
    }
}

bool scl_update_answer(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    (void)device;
    if (query != CL_DEVICE_MUTABLE_DISPATCH_CAPABILITIES_KHR)
        return false;
    SCL_REPLY(reply, cl_bitfield, SCL_UPDATABLE_FIELDS);
    return true;
}
