// The two unset words are not one, so they do not cancel.
//! buffer out int [0]
//! prints ""
kernel void k(global int *out)
{
    int fresh[2];
    *out = (fresh[0] ^ ((fresh[1] ^ *out) & 0xff)) & 0xff; //! reports uninitialized 'fresh'
}
