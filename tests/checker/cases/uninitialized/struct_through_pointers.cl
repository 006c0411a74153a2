// Neither pointer shows the type of the struct that is copied.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! prints ""
typedef struct { int x, y; } pair;
void put(global pair *to, pair *from)
{
    *to = *from; //! reports uninitialized from 'b' is stored to 'out'
}
kernel void k(global pair *out)
{
    pair a, b;
    a.x = b.x = 1;
    if (get_global_id(0) == 0)
        put(out, get_local_id(0) ? &a : &b);
}
