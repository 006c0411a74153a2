// The image holds integers.
//! image picture 2d RGBA UNSIGNED_INT8 1x1 [0] * 4
//! prints ""
kernel void k(write_only image2d_t picture)
{
    write_imagef(picture, (int2)0, (float4)1); //! reports access write_imagef is given an image whose channels are not
}
