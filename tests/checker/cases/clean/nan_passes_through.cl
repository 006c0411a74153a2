// A NaN that comes in is not made here, nor one in the lane that pads a vector.
//! global 32
//! local 16
//! buffer out float [nan] * 128
//! prints ""
kernel void k(global float3 *out)
{
    out[get_global_id(0)] = sqrt(out[get_global_id(0)]) / (float3)(2) + 7 / (int)(get_global_id(0) + 1);
}
