// The scope is one of the arguments that must agree.
//! options -cl-std=CL3.0
//! global 4
//! local 4
//! prints ""
kernel void k(void)
{
    memory_scope scope = get_local_id(0) ? memory_scope_device : memory_scope_work_group;
    work_group_barrier(CLK_GLOBAL_MEM_FENCE, scope); //! reports divergence the same arguments
}
