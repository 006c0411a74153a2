// LOWER: local=16,1,1
// CHECK: 1 x load of 4 fields: lane by lane
// CHECK-LABEL: after widen
// CHECK-COUNT-16: load <4 x float>
// CHECK-LABEL: after registers
kernel void k(global float *out, global const float4 *in, global const int *places)
{
    size_t i = get_global_id(0);
    float4 record = in[places[i]];
    out[i] = record.x * record.y + record.z * record.w;
}
