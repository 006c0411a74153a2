// Zeros for events and queues, and blocks in parentheses.
//! options -cl-std=CL2.0
//! buffer out int [7, 8, 0, 0, 0]
//! expect out [8, 7, 3, 1, 5]
#define LARGEST(block) get_kernel_work_group_size((block))

__attribute__((used)) kernel void k(global int *out)
{
    local int tile[2];
    event_t copies[2] = {0, 0}, unsized[] = {0}, rows[2][2] = {{0}, {0, 0}};
    copies[0] = async_work_group_copy(tile, out + 1, 1, unsized[0]);
    copies[1] = async_work_group_copy(tile + 1, out, 1, rows[1][1]);
    wait_group_events(2, copies);
    out[0] = tile[0];
    out[1] = tile[1];

    queue_t none = 0;
    out[2] = (get_default_queue() == 0) + 2 * (0 == none) + 4 * (none != 0);
    void (^child)(void) = ^{ *out = 2; };
    out[3] = LARGEST(child) > 0 && LARGEST(^{}) > 0;
    int (^five)(void) = (^{ return 5; });
    out[4] = (five)();
}
