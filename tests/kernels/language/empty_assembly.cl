// Assembly that does nothing is taken, and an output that is tied to an input has that input's value.
//! global 50
//! buffer data int range(50)
//! expect data [3 * x + 108 + x % 2 for x in range(50)]
kernel void k(global int *data)
{
    global int *mine = data + get_global_id(0);
    int x = *mine, in_memory = 7, unset, next;
    float f = x;
    __asm__ volatile("" : "+m"(in_memory), "=r"(unset), "+r"(x), "+rm"(mine) : "r"(100) : "memory");
    __asm__(" # a remark" : "=r"(next) : "0"(x + 1));
    __asm__("nop; pause" : "+g"(f));
    *mine = 100;
    if (x % 2) {
        __asm__ volatile("" ::: "memory");
        ++*mine;
    }
    *mine += x + next + f + in_memory;
}
