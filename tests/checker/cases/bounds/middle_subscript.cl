// The second of three subscripts leads into the next plane. The read is still made.
//! global 3
//! buffer out int [0] * 3
//! expect out [2, 4, 6]
kernel void k(global int *out)
{
    int cube[2][3][2], me = get_global_id(0);
    for (int i = 0; i < 12; i++)
        (&cube[0][0][0])[i] = i;
    out[me] = cube[0][me + 1][0]; //! reports bounds outside an inner array of 'cube'
}
