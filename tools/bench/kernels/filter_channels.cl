// Code for CPUs, in groups of one: each work-item smooths a whole channel of sound, and then finds its peak.
//! global 64
//! local 1
//! in float 2097216 -1 1
//! out float 2097152
//! out float 64
//! int 32768
//! tolerance 1e-5
kernel void k(global const float *restrict sound, global float *restrict smooth, global float *peaks, int length)
{
    size_t start = get_group_id(0) * length;
    for (size_t i = start; i < start + length; i++)
        smooth[i] = 0.375f * sound[i + 2] + 0.25f * (sound[i + 1] + sound[i + 3]) + 0.0625f * (sound[i] + sound[i + 4]);
    float peak = 0;
    for (size_t i = start; i < start + length; i++)
        peak = fmax(peak, fabs(smooth[i]));
    peaks[get_group_id(0)] = peak;
}
