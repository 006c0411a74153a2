// Merges two sorted lists: each work-item finds its place on a diagonal, and then takes 16 elements.
//! global 131072
//! local 128
//! ascending int 1048576 0 100
//! ascending int 1048576 0 100
//! out int 2097152
//! int 1048576
kernel void k(global const int *left, global const int *right, global int *merged, int length)
{
    int diagonal = 16 * get_global_id(0), low = max(0, diagonal - length), high = min(diagonal, length);
    while (low < high) {
        int middle = (low + high) >> 1;
        if (left[middle] <= right[diagonal - 1 - middle])
            low = middle + 1;
        else
            high = middle;
    }
    for (int i = 0, l = low, r = diagonal - low; i < 16; i++)
        merged[diagonal + i] = r >= length || (l < length && left[l] <= right[r]) ? left[l++] : right[r++];
}
