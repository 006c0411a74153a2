// The probe of a hash join: each key follows its own chain of links, which may end at once or run for long.
//! global 131072
//! in uint 131072 0 4294967296
//! in uint 65536 0 4294967296
//! in int 65536 0 65536
//! out uint 131072
kernel void k(global const uint *keys, global const uint *payloads, global const int *links, global uint *sums)
{
    uint key = keys[get_global_id(0)], sum = 0;
    int node = key & 0xffff;
    for (int hops = 0; hops < 400 && (payloads[node] ^ key) % 16 != 0; hops++) {
        if (payloads[node] > key) {
            sum += payloads[node] >> 8;
            node = links[node];
        } else {
            node = links[(node + hops) & 0xffff] ^ 1;
        }
    }
    sums[get_global_id(0)] = sum;
}
