// Steps of Runge and Kutta's method for a driven spring, through functions that are kept out of line.
//! global 32768
//! in float 65536 -1 1
//! out float 65536
//! int 24
//! tolerance 1e-3
__attribute__((noinline)) float2 slope(float2 state, float drive)
{
    return (float2)(state.y, drive - 0.2f * state.y + state.x * (1 - state.x * state.x));
}

__attribute__((noinline)) float2 advance(float2 state, float drive, float span)
{
    float2 a = slope(state, drive), b = slope(state + 0.5f * span * a, drive);
    float2 c = slope(state + 0.5f * span * b, drive), d = slope(state + span * c, drive);
    return state + span / 6 * (a + 2 * (b + c) + d);
}

kernel void k(global const float2 *starts, global float2 *ends, int steps)
{
    float2 state = starts[get_global_id(0)];
    for (int i = 0; i < steps; i++)
        state = advance(state, i & 4 ? 0.3f : -0.3f, 0.05f);
    ends[get_global_id(0)] = state;
}
