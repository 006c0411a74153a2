// The writer's compare-and-swap fails, so there is no release to acquire.
//! options -cl-std=CL3.0
//! global 2
//! local 2
//! buffer data int [0, 0]
//! buffer word int [7]
//! prints ""
kernel void k(global int *data, global atomic_int *word)
{
    int expected = 0;
    if (get_local_id(0) == 0) {
        data[0] = 4; //! reports race
        atomic_compare_exchange_strong(word, &expected, 1);
    } else if (atomic_load(word)) {
        data[1] = data[0]; //! reports race
    }
}
