// Each walker wanders over a grid until it leaves a disc, on a generator of 64 bits.
//! global 32768
//! local 64
//! in uint 32768 1 4294967296
//! out int 32768
kernel void k(global const uint *seeds, global int *steps)
{
    ulong state = seeds[get_global_id(0)];
    int x = 0, y = 0, count = 0;
    for (; x * x + y * y < 150; count++) {
        state = state * 6364136223846793005UL + 1442695040888963407UL;
        switch (state >> 62) {
        case 0:
            x++;
            break;
        case 1:
            x--;
            break;
        case 2:
            y++;
            break;
        default:
            y--;
        }
    }
    steps[get_global_id(0)] = count;
}
