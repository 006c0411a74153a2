// One step of a D2Q9 fluid on a torus, with obstacles that bounce it back.
//! global 768 512
//! in float 3538944 0.05 0.15
//! in uchar 393216 0 20
//! out float 3538944
//! tolerance 1e-5
constant int step_x[] = {0, 1, 0, -1, 0, 1, -1, -1, 1}, step_y[] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant int opposite[] = {0, 3, 4, 1, 2, 7, 8, 5, 6};

kernel void k(global const float *in, global const uchar *open, global float *out)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0), height = get_global_size(1);
    float f[9], density = 0;
    float2 flow = 0;
    for (int i = 0; i < 9; i++) {
        f[i] = in[(i * height + (y - step_y[i] + height) % height) * width + (x - step_x[i] + width) % width];
        density += f[i];
        flow += f[i] * (float2)(step_x[i], step_y[i]);
    }
    flow /= density;
    for (int i = 0; i < 9; i++) {
        float along = flow.x * step_x[i] + flow.y * step_y[i], weight = i == 0 ? 4 / 9.f : i < 5 ? 1 / 9.f : 1 / 36.f;
        float calm = weight * density * (1 + 3 * along + 4.5f * along * along - 1.5f * dot(flow, flow));
        out[(i * height + y) * width + x] = open[y * width + x] ? mix(f[i], calm, 0.8f) : f[opposite[i]];
    }
}
