// A struct is copied out with one member never set.
//! global 32
//! local 16
//! buffer out int [0] * 96
//! prints ""
typedef struct { char kind; int key, rank; } entry;
kernel void k(global entry *out)
{
    entry e;
    e.kind = 1;
    e.key = get_global_id(0);
    out[get_global_id(0)] = e; //! reports uninitialized from 'e' is stored to 'out'
}
