// A helper takes any pointer for a local one.
//! options -cl-std=CL3.0
//! global 4
//! buffer out int [0] * 4
//! expect out [3, 8, 3, 8]
int head(int *values)
{
    return *(local int *)values; //! reports access through a local pointer to 'own'
}
kernel void k(global int *out)
{
    local int shared[4];
    int own[2] = {8, 9}, me = get_global_id(0);
    shared[me] = 3;
    out[me] = head(me % 2 ? (int *)own : shared + me);
}
