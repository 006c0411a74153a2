// The address is a constant, made in two steps.
//! buffer out int [1]
//! expect out [0]
constant int table[2][2] = {{1, 2}, {3, 4}};
kernel void k(global int *out)
{
    *out = *(&table[1][1] + 1); //! reports bounds past the end of 'table'
}
