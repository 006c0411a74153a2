// Each triangle of a mesh fetches its three corners, which are float4, and finds its normal and its area.
//! global 262144
//! in int 786432 0 32768
//! in float 131072 -1 1
//! out float 1048576
//! tolerance 1e-4
kernel void k(global const int *corners, global const float4 *vertices, global float4 *normals)
{
    size_t triangle = get_global_id(0);
    float4 origin = vertices[corners[3 * triangle]];
    float4 normal = cross(vertices[corners[3 * triangle + 1]] - origin, vertices[corners[3 * triangle + 2]] - origin);
    normal.w = 0.5f * length(normal);
    normals[triangle] = normal;
}
