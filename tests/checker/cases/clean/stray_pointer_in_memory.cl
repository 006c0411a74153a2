// Arrays that count from 1000 keep their pointers in a struct, which is copied.
//! global 4
//! buffer out int [0] * 4
//! expect out [5, 6, 5, 6]
typedef struct { global int *out; private int *table; } view;
void put(view v, int i)
{
    v.out[i] = v.table[1000 + i % 2];
}
kernel void k(global int *out)
{
    int table[2] = {5, 6};
    view first = {out - 1000, table - 1000}, second;
    second = first;
    put(second, 1000 + get_global_id(0));
}
