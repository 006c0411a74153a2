// LOWER: local=16,1,1
// CHECK: 1 x load: strided{{$}}
// CHECK-LABEL: after widen
// The last vector ends with the last element that is read.
// CHECK: getelementptr i8, {{.*}}, i64 180
// CHECK-NEXT: load <16 x float>
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float *in)
{
    size_t i = get_global_id(0);
    out[i] = in[4 * i];
}
