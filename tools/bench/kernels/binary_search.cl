// Looks each key up in a sorted table, and stops early on a match.
//! global 262144
//! ascending int 65536 1 8
//! in int 262144 0 262144
//! out int 262144
//! int 65536
kernel void k(global const int *table, global const int *keys, global int *places, int length)
{
    int key = keys[get_global_id(0)], low = 0, high = length - 1, found = -1;
    while (low <= high) {
        int middle = low + (high - low) / 2, value = table[middle];
        if (value == key) {
            found = middle;
            break;
        }
        if (value < key)
            low = middle + 1;
        else
            high = middle - 1;
    }
    places[get_global_id(0)] = found;
}
