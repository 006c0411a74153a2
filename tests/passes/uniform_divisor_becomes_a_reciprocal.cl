// LOWER: hot local=16,1,1 step=backend/divisions
// CHECK: udiv i64
// CHECK-NOT: div <
kernel void k(global int *data, int divisor)
{
    data[get_global_id(0)] /= divisor;
}
