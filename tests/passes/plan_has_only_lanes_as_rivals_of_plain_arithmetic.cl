// LOWER: hot usable=64,1 step=vector/list-rivals
// CHECK-NOT: rival: gang=1,
// CHECK: rival: gang=16,2,0 choices=0
// CHECK-NOT: rival: gang=1,
kernel void k(global float *p, int n)
{
    float x = p[get_global_id(0)];
    for (int i = 0; i < n; i++)
        x = x * x + 0.25f;
    p[get_global_id(0)] = x;
}
