// The host gave too little local memory.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! scratch 15 * 4
//! prints ""
kernel void k(global int *out, local int *cells)
{
    cells[get_local_id(0)] = 1; //! reports bounds 2 work-items in all
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = cells[0];
}
