// Each group waits until all have arrived, so all must be running at once.
//! global 2
//! local 1
//! buffer arrived int [0]
//! expect arrived [2]
kernel void k(global int *arrived)
{
    atomic_inc(arrived);
    while (atomic_add(arrived, 0) < get_num_groups(0)) //! reports portability another work-group
        ;
}
