// A block reaches a buffer through what it captured.
//! options -cl-std=CL3.0
//! queue 4096
//! buffer data int [0] * 8
//! expect data [1] * 8
kernel void k(queue_t queue, global int *data)
{
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(9), ^{
        data[get_global_id(0)] = 1; //! reports bounds the index is 8, of 8 elements
    });
}
