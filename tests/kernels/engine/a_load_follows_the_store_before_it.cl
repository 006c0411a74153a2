// Neighbouring stores move down together, and neighbouring loads up. The last load must still see the first store.
//! global 40
//! buffer data int range(160)
//! buffer seen int [0] * 40
//! value next int 1
//! expect data [(-2, -1, i + 2, i + 3) for i in range(0, 160, 4)]
//! expect seen [(i + 2) * 1000 + 0xffff for i in range(0, 160, 4)]
kernel void k(global int *data, global int *seen, int next)
{
    global int *own = data + 4 * get_global_id(0);
    own[1] = -next;
    short third = ((global short *)own)[4];
    own[0] = -2 * next;
    ushort half_of_second = ((global ushort *)own)[3];
    seen[get_global_id(0)] = third * 1000 + half_of_second;
}
