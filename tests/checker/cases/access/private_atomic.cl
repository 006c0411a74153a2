// One of the counters that a work-item may choose is its own variable.
//! options -cl-std=CL3.0
//! global 4
//! buffer total int [0]
//! expect total [3]
kernel void k(global atomic_int *total)
{
    atomic_int spare;
    atomic_init(&spare, 0);
    atomic_int *counters[] = {total, &spare};
    atomic_fetch_add(counters[get_global_id(0) == 2], 1); //! reports access on the private memory of 'spare'
}
