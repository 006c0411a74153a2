// One barrier is missing, though two lines write.
//! global 16
//! local 16
//! buffer out int [0] * 16
//! prints ""
kernel void k(global int *out)
{
    local int tile[16];
    int me = get_local_id(0);
    if (me % 2)
        tile[me] = 1; //! reports race
    else
        tile[me] = 2; //! reports race
    out[me] = tile[max(me - 1, 0)]; //! reports race
}
