// The address is a constant, and so is what lies before it.
//! buffer out int [1]
//! expect out [3]
constant int table[3] = {1, 2, 3};
kernel void k(global int *out)
{
    *out = table[2] + table[3]; //! reports bounds past the end of 'table'
}
