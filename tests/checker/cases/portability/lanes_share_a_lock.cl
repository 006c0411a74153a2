// In lockstep, the lane that holds the lock waits for those that spin.
//! global 16
//! local 16
//! buffer lock int [0]
//! expect lock [0]
kernel void k(global int *lock)
{
    while (atomic_cmpxchg(lock, 0, 1)) //! reports portability a work-item of the same sub-group
        ;
    atomic_xchg(lock, 0);
}
