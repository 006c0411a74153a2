// Several private arrays, indexed in loops, each keep a copy for every work-item.
//! global 40
//! buffer out int [0] * 40
//! value count int 2
//! expect out [3 * (i + 1) + i * i for i in range(40)]
kernel void k(global int *out, int count)
{
    uchar3 pixels[2];
    int squares[2], id = get_global_id(0);
    for (int i = 0; i < count; i++) {
        pixels[i] = id + i;
        squares[i] = id * id * i;
    }
    out[id] = pixels[1].x + pixels[1].y + pixels[count - 1].z + squares[count - 1];
}
