// Each work-item walks a row whose length is no multiple of a run, and the last gang is not full.
//! global 37
//! buffer bytes uchar [random.randrange(256) for _ in range(37 * 83)]
//! buffer words int [random.randrange(1000) for _ in range(37 * 83)]
//! buffer sums int [0] * 37
//! value length int 83
//! let def rows(values): return [values[i:i + 83] for i in range(0, len(values), 83)]
//! expect bytes [list(itertools.accumulate(row)) for row in rows(bytes)]
//! expect sums [sum(i * x for i, x in enumerate(row)) for row in rows(words)]
kernel void k(global uchar *bytes, global const int *words, global int *sums, int length)
{
    int me = get_global_id(0), sum = 0;
    uchar running = 0;
    for (int i = 0; i < length; i++)
        bytes[me * length + i] = running += bytes[me * length + i];
    global const int *next = words + me * length;
    for (int i = 0; i < length; i++)
        sum += i * *next++;
    sums[me] = sum;
}
