// A fresh, write-only vector is filled a component at a time.
//! global 32
//! local 16
//! flags WRITE_ONLY
//! buffer out int [0] * 128
//! expect out [1, 2, 3, 4] * 32
kernel void k(global int4 *out)
{
    out[get_global_id(0)].x = 1;
    out[get_global_id(0)].wz = (int2)(4, 3);
    out[get_global_id(0)].y = 2;
}
