// One work-item's unset vote spoils everyone's ballot.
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
    uint votes = sub_group_ballot(x).x;
    if (me > 0)
        out[get_global_id(0)] = votes; //! reports uninitialized from 'x' is stored to 'out'
}
