// The Levenshtein distance from one word to many of different lengths, with a row in private memory.
//! global 32768
//! in uchar 1048576 0 6
//! in int 32768 8 33
//! in uchar 24 0 6
//! out int 32768
kernel void k(global const uchar *words, global const int *lengths, constant uchar *query, global int *distances)
{
    global const uchar *word = words + 32 * get_global_id(0);
    int row[25];
    for (int j = 0; j <= 24; j++)
        row[j] = j;
    for (int i = 1; i <= lengths[get_global_id(0)]; i++) {
        int diagonal = row[0];
        row[0] = i;
        for (int j = 1; j <= 24; j++) {
            int above = row[j];
            row[j] = min(min(above, row[j - 1]) + 1, diagonal + (word[i - 1] != query[j - 1]));
            diagonal = above;
        }
    }
    distances[get_global_id(0)] = row[24];
}
