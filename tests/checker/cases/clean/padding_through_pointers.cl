// Padding stays unset in a struct whose type neither pointer shows.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [None, 2] + [None] * 30
typedef struct { char tag; int key; union { long big; char small; } u; int3 at; struct { char c; int n; } parts[2]; } record;
void put(global record *to, record *from)
{
    *to = *from;
}
kernel void k(global record *out)
{
    record a, b;
    a.tag = b.tag = 1;
    a.key = b.key = 2;
    a.u.small = b.u.small = 3;
    a.at = b.at = 4;
    for (int i = 0; i < 2; i++) {
        a.parts[i].c = b.parts[i].c = 5;
        a.parts[i].n = b.parts[i].n = 6;
    }
    if (get_global_id(0) == 0)
        put(out, get_local_id(0) ? &a : &b);
}
