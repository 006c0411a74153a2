// LOWER: hot local=10,1,1
// CHECK-LABEL: after merge
// CHECK-NOT: <10 x i16>
// CHECK-LABEL: after emit
typedef struct __attribute__((packed)) {
    uchar bytes[2];
} pair __attribute__((aligned(1)));

#define EACH_PAIR for (int i = 0; i < 2; i++) for (int j = 0; j < 13; j++) for (int k = 0; k < 10; k++)
#define AT(id) (int)((id(0) * 2 + i) * 390 + j * 30 + k)

kernel void k(global pair *out, local pair *in)
{
    EACH_PAIR
        for (int b = 0; b < 2; b++)
            in[AT(get_local_id)].bytes[b] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    EACH_PAIR
        out[AT(get_global_id)] = in[AT(get_local_id)];
}
