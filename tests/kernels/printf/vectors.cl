// Vectors of every element print whole, and do not disturb the arguments after them.
//! prints "1,2,255 -3,4 0.5,-6.0 7.00,8.00,0.25 0x1,0xfedcba9876   -1,   2,   3,   4 1.5,2.5 9"
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(void)
{
    printf("%v3hhu %v2hd %.1v2hlf %.2v3lf %#v2lx %4v4hld %v2hg %d", (uchar3)(1, 2, 255), (short2)(-3, 4),
           (float2)(0.5f, -6), (double3)(7, 8, 0.25), (ulong2)(1, 0xfedcba9876), (int4)(-1, 2, 3, 4),
           (half2)(1.5f, 2.5f), 9);
}
