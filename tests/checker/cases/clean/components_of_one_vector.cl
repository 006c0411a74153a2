// Work-items of different groups share each vector, but no component.
//! options -cl-std=CL3.0
//! global 32
//! local 16
//! buffer v int [0, 0, 0, 7] * 16
//! buffer w int [0, 0, 5, 6] * 16
//! buffer three int [0] * 64
//! expect v [7, 8, 8, 7] * 16
//! expect w [5, 6, 5, 6] * 16
//! expect three [2, 2, 1, None] * 16
kernel void k(global int4 *v, global int4 *w, global int3 *three)
{
    int i = get_local_id(0), group = get_group_id(0);
    if (group == 0) {
        v[i].x = v[15 - i].w;
        three[i].z += 1;
    } else {
        v[i].zy = v[15 - i].ww + 1;
        three[i].xy = 2;
    }
    w[i][group] = w[15 - i][group + 2];
}
