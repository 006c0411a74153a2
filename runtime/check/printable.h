/* Keeps a program's own text, such as the name of a file, from acting on the terminal that shows it. */
#pragma once

#include <stddef.h>

/* Turns the bytes of each control character but a tab or a newline into '?': those of ASCII, Latin-1 and UTF-8. */
static inline void scl_printable_make(char *text)
{
    size_t later_bytes = 0; /* That the current UTF-8 character still has. */
    for (unsigned char *at = (unsigned char *)text; *at; at++) {
        if (later_bytes && (*at & 0xc0) == 0x80) {
            later_bytes--;
            continue;
        }
        if ((*at < ' ' && *at != '\t' && *at != '\n') || (*at >= 0x7f && *at < 0xa0) ||
            (*at == 0xc2 && at[1] >= 0x80 && at[1] < 0xa0))
            *at = '?';
        later_bytes = *at >= 0xf5 ? 0 : *at >= 0xf0 ? 3 : *at >= 0xe0 ? 2 : *at >= 0xc2;
    }
}
