// A 3x3 layer of a neural network, from 16 planes to 32, with zero padding and a rectifier.
//! global 112 112 32
//! in float 200704 -1 1
//! in float 4608 -1 1
//! out float 401408
//! int 112
//! int 16
//! tolerance 1e-4
kernel void k(global const float *in, constant float *weights, global float *out, int side, int planes)
{
    int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    float sum = 0;
    for (int plane = 0; plane < planes; plane++)
        for (int dy = -1; dy <= 1; dy++)
            for (int dx = -1; dx <= 1; dx++)
                if (x + dx >= 0 && x + dx < side && y + dy >= 0 && y + dy < side)
                    sum += in[(plane * side + y + dy) * side + x + dx] *
                           weights[((filter * planes + plane) * 3 + dy + 1) * 3 + dx + 1];
    out[(filter * side + y) * side + x] = fmax(sum, 0.0f);
}
