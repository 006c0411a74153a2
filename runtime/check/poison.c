/* Writes the pattern, and looks for what is left of it. */
#include "runtime/check/poison.h"

#include <string.h>

enum { WORD_BYTES = 4, LEAST_GAP_BYTES = 32, MOST_PART_WORDS = 2 };

/* No byte of it is a small number of either sign, or a character of ASCII. */
static uint32_t pattern_at(const char *word)
{
    return ((uint32_t)((uintptr_t)word * UINT64_C(0x9e3779b97f4a7c15) >> 32) | 0x80808080) & 0xbfbfbfbf;
}

static uint32_t difference_at(const char *word)
{
    uint32_t value;
    memcpy(&value, word, sizeof value);
    return value ^ pattern_at(word);
}

void scl_poison_write(char *start, size_t bytes)
{
    for (size_t at = -(uintptr_t)start % WORD_BYTES; at + WORD_BYTES <= bytes; at += WORD_BYTES)
        memcpy(start + at, &(uint32_t){pattern_at(start + at)}, WORD_BYTES);
}

static bool is_partly_written(const char *word)
{
    uint32_t difference = difference_at(word);
    return !(difference & 0xffff) || !(difference >> 16);
}

void scl_poison_find(const char *start, size_t bytes, struct scl_ranges *unwritten)
{
    size_t first = -(uintptr_t)start % WORD_BYTES, earlier_count = unwritten->count, part_words = 0;
    for (size_t at = first; at + WORD_BYTES <= bytes; at += WORD_BYTES) {
        size_t gap = at;
        while (at + WORD_BYTES <= bytes && !difference_at(start + at))
            at += WORD_BYTES;
        bool follows_data = gap > first, precedes_data = at + WORD_BYTES <= bytes;
        if (at == gap || (follows_data && precedes_data && at - gap < LEAST_GAP_BYTES))
            continue;
        part_words += precedes_data && is_partly_written(start + at);
        /* The data may reach into the gap's outermost words. */
        scl_ranges_append(unwritten, (struct scl_range){(uintptr_t)start + gap + (follows_data ? WORD_BYTES - 1 : 0),
                                                        (uintptr_t)start + at - (precedes_data ? WORD_BYTES - 1 : 0)});
    }
    if (part_words > MOST_PART_WORDS)
        unwritten->count = earlier_count;
}
