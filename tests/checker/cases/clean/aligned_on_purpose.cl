// One array asks for its alignment, and a pointer into another is rounded up.
//! buffer out int [0]
//! expect out [3]
kernel void k(global int *out)
{
    local uchar asked[8] __attribute__((aligned(4))), room[12];
    local int *rounded = (local int *)(room + (-(size_t)room & 3));
    ((local int *)asked)[1] = 1;
    rounded[1] = 2;
    *out = ((local int *)asked)[1] + rounded[1];
}
