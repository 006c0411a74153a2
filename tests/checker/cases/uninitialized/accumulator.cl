// A sum never starts at zero. Its three uses are one bug.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
kernel void k(global int *out)
{
    int sum, i = get_global_id(0);
    for (int j = 0; j < i; j++)
        sum += j;
    if (sum > 100) //! reports uninitialized from 'sum' decides a branch
        out[i] = sum;
    else
        out[i] = -sum;
}
