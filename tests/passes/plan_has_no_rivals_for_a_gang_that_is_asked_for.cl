// LOWER: hot usable=64,1 gang=16,2,0
// CHECK-NOT: rival:
kernel void k(global float *p, int n)
{
    float x = p[get_global_id(0)];
    for (int i = 0; i < n; i++)
        x = x * x + 0.5f;
    p[get_global_id(0)] = x;
}
