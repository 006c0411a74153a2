// The parameters share an object, but no byte that is written during one call.
//! buffer data int range(8)
//! expect data [2, 4, 6, 12, 10, 20, 14, 29]
global int *sum_every_other(global int *restrict to, global const int *restrict a, global const int *restrict b)
{
    for (int i = 0; i < 8; i += 2)
        to[i] = a[i] + b[i];
    return to;
}
kernel void k(global int *data)
{
    sum_every_other(data, data + 1, data + 1);
    sum_every_other(data + 1, data, data)[6] += 1;
}
