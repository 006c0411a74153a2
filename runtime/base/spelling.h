/* Reads words and numbers as people type them: in any letter case, with blanks and with units, whatever the locale.
 *
 * A function that takes `const char **text` moves it past what it has read and the blanks after that, or not at all.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define SCL_BLANKS " \t\n\r\v\f"

/* Narrows the text to what lies inside any blanks and a pair of quotes. Returns its length. */
size_t scl_spelling_trim(const char **text, bool keeps_quotes);

/* Takes one of `words`, which are in lower case between bars. Returns its place, counted from 1, or else 0. */
unsigned scl_spelling_take_word(const char **text, const char *words);

/* Whether the whole text is one of `words`. */
bool scl_spelling_is(const char *text, const char *words);

/* Takes what stands between two items of a list. Returns whether another follows. */
bool scl_spelling_take_separator(const char **text);

bool scl_spelling_take_count(const char **text, uint64_t *count);

/* Takes such as 512, 48k or 1.5 GiB, in powers of 1,024. A number alone counts in `bare_bytes`. */
bool scl_spelling_take_bytes(const char **text, uint64_t bare_bytes, uint64_t *bytes);

/* Takes such as 2, 0.5s, 500 ms or 3min. */
bool scl_spelling_take_seconds(const char **text, double *seconds);

/* The fewest letters to add, drop, change or swap with the next, to make the first `length` bytes into `word`. Letter
 * case does not count. */
size_t scl_spelling_distance(const char *text, size_t length, const char *word);
