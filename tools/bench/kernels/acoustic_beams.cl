// Delay-and-sum imaging: each pixel adds up, in its outputs, the echoes of those sensors that lie within its aperture.
//! global 256 128
//! local 64 1
//! in float 131072 -1 1
//! out float 32768
//! out float 32768
//! int 64
//! tolerance 1e-4
kernel void k(global const float *echoes, global float *amplitude, global float *energy, int sensors)
{
    int x = get_global_id(0), depth = get_global_id(1), pixel = depth * get_global_size(0) + x;
    amplitude[pixel] = energy[pixel] = 0;
    for (int sensor = 0; sensor < sensors; sensor++) {
        int offset = x - 4 * sensor;
        if (abs(offset) <= depth + 8) {
            float echo = echoes[2048 * sensor + 8 * depth + offset + 256] * (1 - offset * offset * 0x1p-15f);
            amplitude[pixel] += echo;
            energy[pixel] += echo * echo;
        }
    }
}
