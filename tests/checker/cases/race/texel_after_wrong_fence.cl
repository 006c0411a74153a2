// Only a fence for images lets a work-item read back its texel.
//! options -cl-std=CL3.0
//! image picture 2d RGBA FLOAT 2x1 [0] * 8
//! buffer out float [0] * 2
//! expect out [1, 1]
kernel void k(read_write image2d_t picture, global float *out)
{
    write_imagef(picture, (int2)(0, 0), (float4)1);
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    out[0] = read_imagef(picture, (int2)(0, 0)).x;
    write_imagef(picture, (int2)(1, 0), (float4)1);
    mem_fence(CLK_GLOBAL_MEM_FENCE);
    out[1] = read_imagef(picture, (int2)(1, 0)).x; //! reports race the work-item's own write
}
