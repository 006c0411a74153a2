/* The rules for cl_mem_flags. */
#include "icd/memory/flags.h"

#include "icd/base/validate.h"

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define HOST_MEMORY (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)
#define WRITING (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY)

bool scl_flags_check(struct scl_call *call, cl_mem_flags flags, cl_mem_flags extra)
{
    cl_mem_flags known = KERNEL_ACCESS | HOST_MEMORY | extra | (scl_profile()->version >= 120 ? HOST_ACCESS : 0);
    if (scl_profile()->has[SCL_HAS_cl_ext_immutable_memory_objects])
        known |= CL_MEM_IMMUTABLE_EXT;
    if (flags & ~known)
        return scl_refuse(call, CL_INVALID_VALUE, "flags (%#lx) has unknown bits (%#lx)", flags, flags & ~known);
    if (__builtin_popcountll(flags & KERNEL_ACCESS) > 1 || __builtin_popcountll(flags & HOST_ACCESS) > 1 ||
        (flags & CL_MEM_IMMUTABLE_EXT && flags & WRITING) ||
        (flags & CL_MEM_USE_HOST_PTR && (flags & HOST_MEMORY) != CL_MEM_USE_HOST_PTR))
        return scl_refuse(call, CL_INVALID_VALUE, "flags (%#lx) has bits that exclude each other", flags);
    return true;
}

static bool inherit(struct scl_call *call, cl_mem_flags *flags, cl_mem_flags parent)
{
    if (*flags & HOST_MEMORY)
        return scl_refuse(call, CL_INVALID_VALUE, "flags (%#lx) asks for host memory, which is the buffer's to choose",
                          *flags);
    cl_mem_flags kernel = *flags & KERNEL_ACCESS, host = *flags & HOST_ACCESS;
    if ((parent & CL_MEM_IMMUTABLE_EXT && *flags & WRITING) ||
        (kernel && parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY) && !(kernel & parent)) ||
        (host && host != CL_MEM_HOST_NO_ACCESS && parent & HOST_ACCESS && !(host & parent)))
        return scl_refuse(call, CL_INVALID_VALUE, "flags (%#lx) allows more than the buffer's (%#lx)", *flags, parent);
    *flags |= parent & (HOST_MEMORY | CL_MEM_IMMUTABLE_EXT | (kernel ? 0 : KERNEL_ACCESS) | (host ? 0 : HOST_ACCESS));
    if (*flags & CL_MEM_IMMUTABLE_EXT)
        *flags &= ~(cl_mem_flags)(CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY);
    return true;
}

static bool take_properties(struct scl_call *call, struct scl_memory_request *request)
{
    for (const uint64_t *pair = request->properties.words; pair && *pair; pair += 2) {
        if (pair[0] != CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT || request->type != CL_MEM_OBJECT_BUFFER || pair[1] > CL_TRUE)
            return scl_refuse(call, CL_INVALID_PROPERTY, "the property %#lx is not supported, or not as %#lx", pair[0],
                              pair[1]);
        if (!scl_validate_feature(call, SCL_HAS_cl_ext_buffer_device_address))
            return false;
        request->has_address = pair[1];
    }
    return scl_validate_distinct_properties(call, request->properties, CL_INVALID_PROPERTY);
}

static bool check_immutability(struct scl_call *call, const struct scl_memory_request *request)
{
    bool immutable = request->flags & CL_MEM_IMMUTABLE_EXT;
    if (!request->parent)
        return !immutable || request->flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) ||
               scl_refuse(call, CL_INVALID_VALUE, "an immutable object needs its contents from host_ptr");
    return immutable || request->type == CL_MEM_OBJECT_BUFFER || !(request->parent->flags & CL_MEM_IMMUTABLE_EXT) ||
           scl_refuse(call, CL_INVALID_VALUE, "an image of an immutable object needs CL_MEM_IMMUTABLE_EXT");
}

bool scl_flags_check_request(struct scl_call *call, struct scl_memory_request *request)
{
    cl_mem_flags given = request->flags;
    if (!take_properties(call, request) || !scl_flags_check(call, given, 0) || !check_immutability(call, request) ||
        (request->parent && !inherit(call, &request->flags, request->parent->flags)))
        return false;
    bool needs_pointer = given & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR);
    return needs_pointer == (request->host_pointer != NULL) ||
           scl_refuse(call, CL_INVALID_HOST_PTR,
                      "host_ptr is %s, but flags has %s CL_MEM_USE_HOST_PTR %s CL_MEM_COPY_HOST_PTR",
                      needs_pointer ? "NULL" : "not NULL", needs_pointer ? "either" : "neither",
                      needs_pointer ? "or" : "nor");
}

bool scl_flags_check_host_access(struct scl_call *call, cl_mem memory, cl_map_flags access)
{
    if (access & CL_MAP_READ && memory->flags & (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS))
        return scl_refuse(call, CL_INVALID_OPERATION, "the object's flags (%#lx) forbid the host to read",
                          memory->flags);
    if (access & ~CL_MAP_READ && memory->flags & (CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS))
        return scl_refuse(call, CL_INVALID_OPERATION, "the object's flags (%#lx) forbid the host to write",
                          memory->flags);
    return !(access & ~CL_MAP_READ) || scl_flags_check_mutable(call, memory);
}

bool scl_flags_check_mutable(struct scl_call *call, cl_mem memory)
{
    return !(memory->flags & CL_MEM_IMMUTABLE_EXT) ||
           scl_refuse(call, CL_INVALID_OPERATION, "the object to write is immutable");
}

bool scl_flags_check_map(struct scl_call *call, cl_map_flags flags)
{
    return !(flags & ~(CL_MAP_READ | CL_MAP_WRITE)) ||
           (flags == CL_MAP_WRITE_INVALIDATE_REGION && scl_profile()->version >= 120) ||
           scl_refuse(call, CL_INVALID_VALUE, "map_flags (%#lx) has unknown bits, or bits that exclude each other",
                      flags);
}

bool scl_flags_check_migration(struct scl_call *call, cl_mem_migration_flags flags)
{
    return !(flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)) ||
           scl_refuse(call, CL_INVALID_VALUE, "flags (%#lx) has unknown bits", flags);
}
