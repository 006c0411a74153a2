// The image's integers are unsigned.
//! image picture 2d RGBA UNSIGNED_INT8 1x1 [1] * 4
//! buffer out int [0]
//! expect out [1]
kernel void k(read_only image2d_t picture, global int *out)
{
    *out = read_imagei(picture, (int2)0).x; //! reports access are not signed integers
}
