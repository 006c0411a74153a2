// The pointer outlives the block of its variable.
//! buffer out int [0]
//! prints ""
kernel void k(global int *out)
{
    int one = 1, *chosen = &one;
    if (*out == 0) {
        int two = 2;
        chosen = &two;
    }
    *out = *chosen; //! reports uninitialized from 'two'
}
