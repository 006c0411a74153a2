// A compare-and-swap loop starts from an atomic load.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer total float [0]
//! expect total [32]
kernel void k(global atomic_float *total)
{
    float seen = atomic_load_explicit(total, memory_order_relaxed);
    while (!atomic_compare_exchange_weak_explicit(total, &seen, seen + 1, memory_order_relaxed, memory_order_relaxed))
        ;
}
