// The language's version follows -cl-std, and the macros follow the device.
//! buffer out int [0] * 4
//! expect out 120, 310, 1, 0
//! again
//! options -cl-std=CL3.0
//! buffer out int [0] * 4
//! expect out 300, 310, 1, 1
//! again
//! options -cl-std=CL1.1
//! buffer out int [0] * 4
//! expect out 110, 310, 1, 0
kernel void k(global int *out)
{
    out[0] = __OPENCL_C_VERSION__;
    out[1] = __OPENCL_VERSION__;
#if defined(cl_khr_fp64) && __IMAGE_SUPPORT__ && __ENDIAN_LITTLE__ && !defined(cl_amd_media_ops)
    out[2] = 1;
#endif
#ifdef __opencl_c_fp64
    out[3] = 1;
#endif
}
