// Only the operation that makes the NaN is at fault.
//! global 32
//! local 16
//! buffer out float [0] * 32
//! prints ""
kernel void k(global float *out)
{
    float root = sqrt(get_global_id(0) - 1.0f); //! reports arithmetic sqrt makes a NaN
    out[get_global_id(0)] = exp(root * 2 + 1) / 3;
}
