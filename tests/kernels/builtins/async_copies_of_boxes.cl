// A box of 3-byte elements goes into local memory, and after a fence one of its planes comes back.
//! global 4
//! local 4
//! buffer in uchar range(240)
//! buffer out uchar [0] * 30
//! expect out [0, 0, 0], [[3 * (1 + 20 + 5 * y + x) + b for x in range(2) for b in range(3)] + [0] * 3 for y in range(3)]
kernel void k(global uchar *in, global uchar *out)
{
    local uchar box[2 * 3 * 4 * 3];
    event_t copies = async_work_group_copy_3D3D(box, 0, in, 1, 3, 2, 3, 4, 5, 20, 2, 6, 0);
    async_work_group_copy_fence(CLK_LOCAL_MEM_FENCE);
    copies = async_work_group_copy_2D2D(out, 1, box, 6, 3, 2, 3, 2, 3, copies);
    wait_group_events(1, &copies);
}
