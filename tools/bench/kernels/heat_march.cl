// A seven-point stencil in double, where each work-item marches along z and keeps its column in variables.
//! global 160 160
//! local 32 4
//! in double 2457600 0 1
//! out double 2457600
//! int 160
//! int 96
//! tolerance 1e-12
kernel void k(global const double *in, global double *out, int side, int depth)
{
    int x = get_global_id(0), y = get_global_id(1), plane = side * side;
    if (x == 0 || y == 0 || x == side - 1 || y == side - 1)
        return;
    int at = y * side + x + plane;
    double below = in[at - plane], here = in[at];
    for (int z = 1; z < depth - 1; z++, at += plane) {
        double above = in[at + plane];
        out[at] = 0.4 * here + 0.1 * (below + above + in[at - 1] + in[at + 1] + in[at - side] + in[at + side]);
        below = here;
        here = above;
    }
}
