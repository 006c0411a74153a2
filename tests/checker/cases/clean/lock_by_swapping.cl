// Groups take a lock with compare-and-swap, whose failures release nothing.
//! options -cl-std=CL3.0
//! global 4000
//! local 1
//! buffer total int [0]
//! buffer lock int [0]
//! expect total [4000]
kernel void k(global int *total, global atomic_int *lock)
{
    for (int free = 0; !atomic_compare_exchange_weak(lock, &free, 1);)
        free = 0;
    *total += 1;
    int taken = 1;
    atomic_compare_exchange_strong(lock, &taken, 0);
}
