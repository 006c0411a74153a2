// Each group aligns two sequences, one anti-diagonal between each two barriers.
//! global 65536
//! local 64
//! in uchar 65536 0 4
//! in uchar 131072 0 4
//! out int 65536
kernel void k(global const uchar *firsts, global const uchar *seconds, global int *best)
{
    local int diagonals[3][65];
    int me = get_local_id(0), top = 0;
    uchar own = firsts[get_global_id(0)];
    for (int i = 0; i < 3; i++)
        diagonals[i][me + 1] = 0;
    if (me < 3)
        diagonals[me][0] = 0;
    for (int d = 0; d < 128 + 63; d++) {
        barrier(CLK_LOCAL_MEM_FENCE);
        local int *now = diagonals[d % 3], *last = diagonals[(d + 2) % 3], *before = diagonals[(d + 1) % 3];
        int column = d - me, score = 0;
        if (column >= 0 && column < 128) {
            score = before[me] + (own == seconds[get_group_id(0) * 128 + column] ? 2 : -1);
            score = max(max(score, 0), max(last[me], last[me + 1]) - 1);
        }
        now[me + 1] = score;
        top = max(top, score);
    }
    best[get_global_id(0)] = top;
}
