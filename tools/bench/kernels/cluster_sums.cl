// A step of k-means on points that are structs: each joins its nearest centre, through local and then global atomics.
//! global 262144
//! local 256
//! in int 786432 0 1000
//! in int 48 0 1000
//! out int 64
typedef struct {
    int x, y, z;
} point;

kernel void k(global const point *points, constant point *centres, global int *sums)
{
    local int shared[64];
    if (get_local_id(0) < 64)
        shared[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    point p = points[get_global_id(0)];
    int nearest = 0, least = INT_MAX;
    for (int i = 0; i < 16; i++) {
        int dx = p.x - centres[i].x, dy = p.y - centres[i].y, dz = p.z - centres[i].z;
        int squared = dx * dx + dy * dy + dz * dz;
        if (squared < least) {
            least = squared;
            nearest = i;
        }
    }
    atomic_add(&shared[4 * nearest], p.x);
    atomic_add(&shared[4 * nearest + 1], p.y);
    atomic_add(&shared[4 * nearest + 2], p.z);
    atomic_inc(&shared[4 * nearest + 3]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < 64)
        atomic_add(&sums[get_local_id(0)], shared[get_local_id(0)]);
}
