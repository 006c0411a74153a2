// An index stays inside the struct, but not inside its array. The store is still made.
//! global 32
//! local 16
//! buffer out int [0] * 32
//! expect out [1 if i % 5 == 4 else 7 for i in range(32)]
typedef struct { int counts[4], total; } tally;
kernel void k(global int *out)
{
    tally t = {{0}, 7};
    t.counts[get_global_id(0) % 5] = 1; //! reports bounds outside an inner array of 't'
    out[get_global_id(0)] = t.total;
}
