// Each shuffle names a lane that is there, or its result is not used.
//! options -cl-std=CL3.0
//! global 16
//! local 16
//! buffer out int [0] * 16
//! expect out [0 if i % 2 else (i ^ 2) + (i & 12 | i + 2 & 3) + (i + 2) + max(i - 2, 0) + 6 for i in range(16)]
kernel void k(global int *out)
{
    int me = get_sub_group_local_id();
    if (me % 2)
        return;
    int below = sub_group_shuffle_up(me, 2);
    out[me] = sub_group_shuffle_xor(me, 2) + sub_group_clustered_rotate(me, 2, 4) +
              intel_sub_group_shuffle_down(me, me + 16, 2) + (me ? below : 0) + sub_group_non_uniform_broadcast(me, 6);
}
