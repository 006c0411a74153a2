// LOWER: hot usable=64,1
// CHECK: plan: 1x
// CHECK: rival: gang=16,1,0 choices=0
kernel void k(global float16 *values, int steps)
{
    float16 x = values[get_global_id(0)];
    for (int i = 0; i < steps; i++)
        x = fma(fma(x, x, x), x, x);
    values[get_global_id(0)] = x;
}
