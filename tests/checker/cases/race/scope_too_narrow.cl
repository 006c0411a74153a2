// Atomics of two groups need the scope of the device.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer total int [0]
//! prints ""
kernel void k(global atomic_int *total)
{
    atomic_fetch_add_explicit(total, 1, memory_order_relaxed, memory_scope_work_group); //! reports race outside the scope
}
