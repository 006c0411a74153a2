/* The rules for cl_mem_flags. */
#include "icd/memory/flags.h"

#define KERNEL_ACCESS (CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY)
#define HOST_ACCESS (CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS)
#define HOST_MEMORY (CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR)

bool scl_flags_check(struct scl_call *call, cl_mem_flags flags, cl_mem_flags extra)
{
    cl_mem_flags known = KERNEL_ACCESS | HOST_MEMORY | extra | (scl_profile()->version >= 120 ? HOST_ACCESS : 0);
    if (flags & ~known)
        return scl_refuse(call, CL_INVALID_VALUE, "flags (%#lx) has unknown bits (%#lx)", flags, flags & ~known);
    if (__builtin_popcountll(flags & KERNEL_ACCESS) > 1 || __builtin_popcountll(flags & HOST_ACCESS) > 1 ||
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
    if ((kernel && parent & (CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY) && !(kernel & parent)) ||
        (host && host != CL_MEM_HOST_NO_ACCESS && parent & HOST_ACCESS && !(host & parent)))
        return scl_refuse(call, CL_INVALID_VALUE, "flags (%#lx) allows more than the buffer's (%#lx)", *flags, parent);
    *flags |= parent & (HOST_MEMORY | (kernel ? 0 : KERNEL_ACCESS) | (host ? 0 : HOST_ACCESS));
    return true;
}

bool scl_flags_check_request(struct scl_call *call, struct scl_memory_request *request)
{
    if (request->properties.words && *request->properties.words)
        return scl_refuse(call, CL_INVALID_PROPERTY, "the property %#lx is not supported", *request->properties.words);
    cl_mem_flags given = request->flags;
    if (!scl_flags_check(call, given, 0) ||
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
    return true;
}
