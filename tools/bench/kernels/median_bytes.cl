// A 3x3 median of bytes, by a partial selection sort of a private array.
//! global 2048 1024
//! local 16 16
//! in uchar 2103300 0 256
//! out uchar 2097152
kernel void k(global const uchar *in, global uchar *out)
{
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    uchar window[9];
    for (int i = 0; i < 9; i++)
        window[i] = in[(y + i / 3) * (width + 2) + x + i % 3];
    for (int i = 0; i < 5; i++)
        for (int j = i + 1; j < 9; j++) {
            uchar less = min(window[i], window[j]);
            window[j] = max(window[i], window[j]);
            window[i] = less;
        }
    out[y * width + x] = window[4];
}
