// The lanes wait for the same value, but only one then gets the lock.
//! global 4
//! local 4
//! buffer lock int [0]
//! expect lock [0]
kernel void k(global int *lock)
{
    do
        while (atomic_add(lock, 0)) //! reports portability the same sub-group
            ;
    while (atomic_xchg(lock, 1));
    atomic_xchg(lock, 0);
}
