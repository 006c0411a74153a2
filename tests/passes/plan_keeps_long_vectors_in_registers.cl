// LOWER: hot usable=64,1 avx2
// Each of the four vectors takes two registers.
// CHECK: plan: 1x2,row, because its long vectors stay whole
// CHECK: 1x4,row {{.*}} loses on spills
kernel void k(global uint16 *values, int n)
{
    uint16 a = values[get_global_id(0)], b = a + 1, c = a * 3, d = ~a;
    for (int step = 0; step < n; step++)
        a += b, d ^= a << 3, c += d, b ^= c >> 5;
    values[get_global_id(0)] = a ^ b ^ c ^ d;
}
