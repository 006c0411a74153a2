// The first work-item's plain read hides among its own atomic operations.
//! global 16
//! local 16
//! buffer count int [0]
//! buffer out int [0]
//! prints ""
kernel void k(global int *count, global int *out)
{
    if (get_global_id(0) == 0) {
        atomic_inc(count);
        *out = *count; //! reports race
    }
    atomic_dec(count); //! reports race
}
