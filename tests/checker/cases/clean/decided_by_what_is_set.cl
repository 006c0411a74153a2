// No value of the unset bits would change any of these results.
//! buffer in int [-1, 0, 0x12]
//! buffer out int [0] * 9
//! expect out [1, 0, 0, 0x7fffffff, 0x12, 3, 1, 0, 256]
kernel void k(global int *in, global int *out)
{
    int fresh[1];
    int4 votes;
    votes.xy = (int2)(in[0], in[1]);
    out[0] = any(votes);
    out[1] = all(votes);
    out[2] = min((uint)fresh[0], (uint)in[1]);
    out[3] = max(INT_MAX, fresh[0]);
    out[4] = clamp(fresh[0] & 15, in[2], 99);
    int word = (fresh[0] & 0xffffff) | in[2] << 24;
    out[5] = clz(word);
    out[6] = word >= 0x1000000;
    out[7] = word < 0;
    out[8] = max((int2)(fresh[0] | INT_MIN, 1), 256).x;
}
