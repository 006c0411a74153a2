// One work-item's unset value spoils the sums of those after it.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    int me = get_local_id(0), x;
    if (me > 0)
        x = me;
    int sum = work_group_scan_inclusive_add(x);
    if (me > 0)
        out[get_global_id(0)] = sum; //! reports uninitialized from 'x' is stored to 'out'
}
