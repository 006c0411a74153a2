// A sub-group barrier does not order other sub-groups.
//! options -cl-std=CL3.0
//! global 32
//! local 32
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    local int cells[32];
    cells[get_local_id(0)] = get_local_id(0); //! reports race of 'cells' races
    sub_group_barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = cells[31 - get_local_id(0)]; //! reports race
}
