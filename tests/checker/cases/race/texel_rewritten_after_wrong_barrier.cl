// A barrier for global memory does not order the writes to an image.
//! global 2
//! local 2
//! image picture 2d RGBA FLOAT 2x1 [0] * 8
//! prints ""
kernel void k(write_only image2d_t picture)
{
    int me = get_local_id(0);
    write_imagef(picture, (int2)(me, 0), (float4)1); //! reports race CLK_IMAGE_MEM_FENCE
    barrier(CLK_GLOBAL_MEM_FENCE);
    write_imagef(picture, (int2)(1 - me, 0), (float4)2); //! reports race
}
