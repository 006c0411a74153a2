// A child may read whatever its parent wrote.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! queue 4096
//! buffer out int [0] * 32
//! expect out [2] * 31 + [1]
kernel void k(queue_t queue, global int *out)
{
    out[get_global_id(0)] = 1;
    clk_event_t first;
    if (get_global_id(0) == 0) {
        enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(31), 0, NULL, &first,
                       ^{ out[get_global_id(0)] += out[31]; });
        release_event(first);
    }
}
