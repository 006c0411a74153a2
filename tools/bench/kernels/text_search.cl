// Marks where each of eight patterns starts in a text of four letters.
//! global 1048576
//! local 256
//! in uchar 1048592 0 4
//! in uchar 64 0 4
//! out uchar 1048576
kernel void k(global const uchar *text, constant uchar *patterns, global uchar *marks)
{
    size_t at = get_global_id(0);
    uchar found = 0;
    for (int pattern = 0; pattern < 8; pattern++) {
        int same = 0;
        while (same < 8 && text[at + same] == patterns[pattern * 8 + same])
            same++;
        if (same == 8)
            found |= 1 << pattern;
    }
    marks[at] = found;
}
