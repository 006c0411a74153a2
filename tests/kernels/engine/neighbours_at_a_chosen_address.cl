// Four stores move as one, to an address that depends on the branch that each work-item took.
//! global 24
//! buffer out long [0] * 96
//! buffer order int [i ^ 1 for i in range(24)]
//! expect out [(1000 // (me + 1), bin(me).count("1"), me, 1000 % (me + 2)) for me in order]
kernel void k(global long *out, global int *order)
{
    long me = get_global_id(0);
    int at = order[me] & 1 ? atomic_add(order + me, 1) : atomic_xor(order + me, 2);
    out[4 * at] = 1000 / (me + 1);
    out[4 * at + 1] = popcount(me);
    out[4 * at + 2] = me;
    out[4 * at + 3] = 1000 % (me + 2);
}
