// LOWER: hot
// CHECK-LABEL: after cut-long-blocks
// CHECK: mul i32 {{.*}}, 7
// CHECK: {{ br }}
// CHECK-EMPTY:
// CHECK-NEXT: preds =
// CHECK-NEXT: {{mul|lshr|xor}} i32
#define TEN(x) x x x x x x x x x x
kernel void k(global uint *data)
{
    uint x = data[0];
    TEN(TEN(TEN(x = x * 7 ^ x >> 3;)))
    data[get_global_id(0) + 1] = x;
}
