// Structs pass by value, and come back, with their padding unset.
//! global 32
//! buffer out int [0] * 32
//! value given int [1, 2]
//! expect out [31] * 32
typedef struct { char a; int b; } pair;
pair swap(pair p)
{
    pair q;
    q.a = p.b;
    q.b = p.a;
    return q;
}
kernel void k(global int *out, pair given)
{
    given.b += 1;
    pair turned = swap(given);
    out[get_global_id(0)] = turned.a * 10 + turned.b;
}
