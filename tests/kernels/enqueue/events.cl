// Events order children, a failed one fails the parent, and bad requests are refused.
//! options -cl-std=CL3.0
//! queue 1024
//! buffer out int [0] * 4
//! value status int 0
//! expect out [123, 1, 1, 1]
//! again
//! options -cl-std=CL3.0
//! queue 1024
//! buffer out int [0] * 4
//! value status int -1
//! faults
//! expect out [0, 1, 1, 1]
#define ONE CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1)

kernel void k(queue_t queue, global int *out, int status)
{
    clk_event_t first = create_user_event(), second = create_user_event(), done, marked, none = CLK_NULL_EVENT;
    enqueue_kernel(queue, ONE, 1, &second, &done, ^{ *out = *out * 10 + 2; });
    enqueue_marker(queue, 1, &done, &marked);
    enqueue_kernel(queue, ONE, 1, &marked, NULL, ^{ *out = *out * 10 + 3; });
    enqueue_kernel(queue, ONE, ^{
        if (status == CL_COMPLETE)
            *out = 1;
        set_user_event_status(second, status);
        release_event(second);
    });
    release_event(first);
    release_event(done);
    release_event(marked);
    out[1] = !is_valid_event(first) && is_valid_event(second) && none == CLK_NULL_EVENT && queue != CLK_NULL_QUEUE;
    out[2] = enqueue_kernel(CLK_NULL_QUEUE, ONE, ^{}) != CLK_SUCCESS &&
             enqueue_kernel(queue, ONE, 1, &none, NULL, ^{}) != CLK_SUCCESS &&
             enqueue_kernel(queue, 0, ndrange_1D(1 << 20, 1 << 20), ^{}) != CLK_SUCCESS;
    int accepted = 0;
    for (int i = 0; i < 100; i++)
        accepted += enqueue_kernel(queue, ONE, ^{}) == CLK_SUCCESS;
    out[3] = accepted > 0 && accepted < 100;
}
