// Many groups pass one lock on, and then many another, for the same data.
//! options -cl-std=CL3.0
//! global 64
//! local 1
//! buffer total int [0]
//! buffer locks int [0, 0]
//! prints ""
kernel void k(global int *total, global atomic_flag *locks)
{
    global atomic_flag *lock = locks + get_group_id(0) / 32;
    while (atomic_flag_test_and_set(lock))
        ;
    if (get_group_id(0) % 63 == 0)
        *total += 1; //! reports race in another work-group
    atomic_flag_clear(lock);
}
