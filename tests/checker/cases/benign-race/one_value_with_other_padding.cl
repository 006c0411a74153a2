// The work-items' structs and vectors differ only in their padding.
//! global 32
//! local 16
//! buffer out int [0] * 8
//! prints ""
typedef struct { char tag; int count; } pair;
kernel void k(global int *out)
{
    int me = get_global_id(0);
    pair own;
    ((private char *)&own)[2] = me;
    own.tag = 1;
    own.count = 2;
    *(global pair *)out = own; //! reports benign-race
    ((global int3 *)out)[1] = (int4)(1, 2, get_global_size(0), me).xyz; //! reports benign-race
}
