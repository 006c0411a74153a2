// A block is read by the whole sub-group, even if the last work-item needs nothing.
//! global 4
//! local 4
//! buffer data uint [0] * 64
//! prints ""
kernel void k(global uint *data)
{
    if (get_local_id(0) < 3)
        data[32 + get_local_id(0)] = intel_sub_group_block_read(data); //! reports divergence block_read is reached by only 3
}
