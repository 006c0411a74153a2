// LOWER: avx2 local=16,1,1
// CHECK: 1 x store of 4 fields: strided{{$}}
kernel void k(global float3 *out, global const float *in)
{
    out[get_global_id(0)] = in[get_global_id(0)] * (float3)(1, 2, 3);
}
