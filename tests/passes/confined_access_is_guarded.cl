// LOWER: confined scalar
// CHECK-LABEL: after confine
// CHECK: br i1 {{.*}}, label %inside
// CHECK: inside:
// CHECK-NEXT: store i32 1, {{.*}}, align 1
// CHECK-LABEL: after accumulations
kernel void k(global int *out, long at)
{
    out[at] = 1;
}
