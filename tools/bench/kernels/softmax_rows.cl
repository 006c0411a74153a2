// A group for each row: two reductions through local memory, with a pass over the row before each.
//! global 131072
//! local 64
//! in float 2048000 -8 8
//! out float 2048000
//! int 1000
//! tolerance 1e-6
float across_group(float value, local float *cells, bool greatest)
{
    int me = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    cells[me] = value;
    for (int reach = get_local_size(0) / 2; reach; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < reach)
            cells[me] = greatest ? fmax(cells[me], cells[me + reach]) : cells[me] + cells[me + reach];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return cells[0];
}

kernel void k(global const float *in, global float *out, int length)
{
    local float cells[64];
    in += get_group_id(0) * length;
    out += get_group_id(0) * length;
    float top = -INFINITY, sum = 0;
    for (int i = get_local_id(0); i < length; i += get_local_size(0))
        top = fmax(top, in[i]);
    top = across_group(top, cells, true);
    for (int i = get_local_id(0); i < length; i += get_local_size(0))
        sum += out[i] = exp(in[i] - top);
    sum = across_group(sum, cells, false);
    for (int i = get_local_id(0); i < length; i += get_local_size(0))
        out[i] /= sum;
}
