// Structs are copied out with gaps that only their types explain.
//! global 32
//! local 16
//! buffer out int [0] * 32 * 16
//! prints ""
typedef struct {
    union { char small; long large; } either;
    float3 position;
    char tag;
    int aligned __attribute__((aligned(16)));
} item;
kernel void k(global item *out)
{
    item it;
    it.either.small = it.tag = it.aligned = 1;
    it.position.x = it.position.y = it.position.z = 2;
    out[get_global_id(0)] = it;
}
