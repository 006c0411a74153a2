/* The functions that tell which memory a generic pointer points into. Clang gives the casts these plain names. */
#include "builtins/builtin.h"

global void *__to_global(void *pointer)
{
    return (global void *)(__scl_is_local(pointer) || __scl_is_private(pointer) ? NULL : pointer);
}

local void *__to_local(void *pointer)
{
    return (local void *)(__scl_is_local(pointer) ? pointer : NULL);
}

private void *__to_private(void *pointer)
{
    return (private void *)(__scl_is_private(pointer) ? pointer : NULL);
}

SCL_BUILTIN cl_mem_fence_flags get_fence(const void *pointer)
{
    return __scl_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
