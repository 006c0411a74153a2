// A sub-group must agree on its barrier's flags.
//! options -cl-std=CL3.0
//! global 4
//! local 4
//! prints ""
kernel void k(void)
{
    cl_mem_fence_flags flags = get_local_id(0) & 1 ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
    sub_group_barrier(flags); //! reports divergence the same flags
}
