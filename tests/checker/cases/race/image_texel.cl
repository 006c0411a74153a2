// Two work-items write one texel.
//! global 8
//! image picture 2d R FLOAT 4x1 [0] * 4
//! prints ""
kernel void k(write_only image2d_t picture)
{
    write_imagef(picture, (int2)(get_global_id(0) / 2, 0), get_global_id(0)); //! reports race of 'picture' races
}
