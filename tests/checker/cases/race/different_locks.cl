// Each group takes a lock of its own for the same data.
//! options -cl-std=CL3.0
//! global 2
//! local 1
//! buffer total int [0]
//! buffer locks int [0, 0]
//! prints ""
kernel void k(global int *total, global atomic_flag *locks)
{
    while (atomic_flag_test_and_set(locks + get_group_id(0)))
        ;
    *total += 1; //! reports race in another work-group
    atomic_flag_clear(locks + get_group_id(0));
}
