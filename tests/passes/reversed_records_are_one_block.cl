// LOWER: local=16,1,1
// CHECK: 1 x load of 3 fields: reversed{{$}}
kernel void k(global uchar *out, global const uchar *in)
{
    vstore3(vload3(999 - get_global_id(0), in), get_global_id(0), out);
}
