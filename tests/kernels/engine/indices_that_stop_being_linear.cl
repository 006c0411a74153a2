// Clamped, wrapped, divided and mirrored indices are right in the gangs where they bend.
//! global 96
//! buffer out int [0] * 96
//! buffer data int [i * i for i in range(256)]
//! value n int 37
//! expect out [data[min(max(i - 5, 0), 70)] + data[i % n] + data[i // n] + data[i ^ 40] + data[(i + 200) % 256]
//!             + data[95 - i] for i in range(96)]
kernel void k(global int *out, global const int *data, int n)
{
    int i = get_global_id(0);
    out[i] = data[clamp(i - 5, 0, 70)] + data[i % n] + data[i / n] + data[i ^ (n + 3)] + data[(uchar)(i + 200)] +
             data[95 - i];
}
