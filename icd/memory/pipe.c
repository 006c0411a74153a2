/* The entry points of pipes. */
#include "abi/pipe.h"
#include "icd/base/reply.h"
#include "icd/base/validate.h"
#include "icd/memory/memory.h"

#define PIPE_FLAGS (CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS)

static bool check_request(struct scl_call *call, cl_mem_flags flags, cl_uint packet_bytes, cl_uint max_packets,
                          const cl_pipe_properties *properties)
{
    uint64_t limit = scl_profile()->limits.packet_bytes;
    if (flags & ~PIPE_FLAGS)
        return scl_refuse(call, CL_INVALID_VALUE,
                          "flags (%#lx) may hold only CL_MEM_READ_WRITE and CL_MEM_HOST_NO_ACCESS", flags);
    if (properties)
        return scl_refuse(call, CL_INVALID_VALUE, "properties must be NULL");
    if (packet_bytes == 0 || packet_bytes > limit)
        return scl_refuse(call, CL_INVALID_PIPE_SIZE, "pipe_packet_size (%u) must be from 1 to %lu", packet_bytes,
                          limit);
    return max_packets > 0 || scl_refuse(call, CL_INVALID_PIPE_SIZE, "pipe_max_packets is 0");
}

cl_mem clCreatePipe(cl_context context, cl_mem_flags flags, cl_uint packet_bytes, cl_uint max_packets,
                    const cl_pipe_properties *properties, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_context(&call, context) || !scl_validate_feature(&call, SCL_HAS___opencl_c_pipes) ||
        !check_request(&call, flags, packet_bytes, max_packets, properties))
        return scl_return(&call, NULL, status_out);
    uint64_t slot_count = 1;
    while (slot_count < max_packets)
        slot_count *= 2;
    const struct scl_memory_request request = {.context = context,
                                               .type = CL_MEM_OBJECT_PIPE,
                                               .flags = flags ? flags : PIPE_FLAGS,
                                               .bytes = SCL_PIPE_HEADER_BYTES + slot_count * packet_bytes};
    cl_mem pipe = scl_memory_create_or_refuse(&call, &request);
    if (pipe)
        *(struct scl_pipe *)pipe->data = (struct scl_pipe){.ends[1].credit = max_packets,
                                                           .packet_bytes = packet_bytes,
                                                           .max_packets = max_packets,
                                                           .slot_mask = slot_count - 1};
    return scl_return(&call, pipe, status_out);
}

cl_int clGetPipeInfo(cl_mem pipe, cl_pipe_info query, size_t capacity_bytes, void *value, size_t *bytes_out)
{
    struct scl_call call = {.name = __func__};
    struct scl_reply reply = {&call, capacity_bytes, value, bytes_out};
    if (!scl_validate_pipe(&call, "pipe", pipe))
        return call.status;
    const struct scl_pipe *header = (const struct scl_pipe *)pipe->data;
    switch (query) {
    case CL_PIPE_PACKET_SIZE:
        return SCL_REPLY(&reply, cl_uint, (cl_uint)header->packet_bytes);
    case CL_PIPE_MAX_PACKETS:
        return SCL_REPLY(&reply, cl_uint, (cl_uint)header->max_packets);
    case CL_PIPE_PROPERTIES:
        return scl_reply_since(&reply, query, 300) ? scl_reply_bytes(&reply, NULL, 0) : call.status;
    default:
        return scl_reply_unknown(&reply, query);
    }
}
