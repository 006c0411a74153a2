// Lines stay whole when many groups print far more than one buffer, and a long one fits a small fiber's stack.
//! global 4096
//! local 64
//! prints ([f"item {i:30} before" for i in range(4096)] + [f"item {i} after" for i in range(4096)] +
//!         [f"{0.5:.12000f}"])
kernel void k(void)
{
    int id = get_global_id(0);
    printf("item %30d before\n", id);
    barrier(CLK_LOCAL_MEM_FENCE);
    printf("item %d after\n", id);
    if (id == 100)
        printf("%.12000f\n", 0.5f);
}
