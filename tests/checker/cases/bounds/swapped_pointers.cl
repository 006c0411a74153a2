// Bounds follow pointers that trade places in a loop.
//! global 32
//! local 16
//! buffer a int [0] * 32
//! buffer b int [0] * 31
//! prints ""
kernel void k(global int *a, global int *b)
{
    for (int round = 0; round < 2; round++) {
        a[get_global_id(0)] = round; //! reports bounds write of 4 bytes past the end of 'b'
        global int *next = b;
        b = a;
        a = next;
    }
}
