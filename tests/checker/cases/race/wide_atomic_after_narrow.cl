// A work-item's second operation has scope enough, but its first has not.
//! options -cl-std=CL3.0
//! global 32
//! local 32
//! buffer count int [0]
//! prints ""
kernel void k(global atomic_int *count)
{
    if (get_global_id(0) == 0)
        atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_sub_group); //! reports race
    atomic_fetch_add_explicit(count, 1, memory_order_relaxed, memory_scope_device); //! reports race another sub-group
}
