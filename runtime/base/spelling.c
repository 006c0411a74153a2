/* Reads words and numbers as people type them. */
#include "runtime/base/spelling.h"

#include "abi/count.h"

#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define DIGITS "0123456789"

/* Not tolower, since in a Turkish locale that does not make an I an i. */
static int lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

static const char *after_blanks(const char *text)
{
    return text + strspn(text, SCL_BLANKS);
}

static size_t trim_blanks(const char **text, size_t length)
{
    for (; length && strchr(SCL_BLANKS, **text); length--)
        ++*text;
    while (length && strchr(SCL_BLANKS, (*text)[length - 1]))
        length--;
    return length;
}

size_t scl_spelling_trim(const char **text, bool keeps_quotes)
{
    size_t length = trim_blanks(text, strlen(*text));
    const char *start = *text;
    if (keeps_quotes || (*start != '"' && *start != '\'') || strchr(start + 1, *start) != start + length - 1)
        return length;
    ++*text;
    return trim_blanks(text, length - 2);
}

unsigned scl_spelling_take_word(const char **text, const char *words)
{
    size_t length = strcspn(*text, SCL_BLANKS ",;=");
    for (unsigned place = 1; *words; place++) {
        size_t word_length = strcspn(words, "|,"), same = 0;
        while (same < length && same < word_length && lower((*text)[same]) == words[same])
            same++;
        if (same == length && same == word_length) {
            *text = after_blanks(*text + length);
            return place;
        }
        if (words[word_length] != '|')
            break;
        words += word_length + 1;
    }
    return 0;
}

bool scl_spelling_is(const char *text, const char *words)
{
    return scl_spelling_take_word(&text, words) && !*text;
}

bool scl_spelling_take_separator(const char **text)
{
    *text += strspn(*text, SCL_BLANKS ",;");
    return **text;
}

bool scl_spelling_take_count(const char **text, uint64_t *count)
{
    if (!strspn(*text + (**text == '+'), DIGITS))
        return false;
    char *end;
    *count = strtoull(*text, &end, 10);
    *text = after_blanks(end);
    return true;
}

static bool take_real(const char **text, double *number)
{
    locale_t plain = strspn(*text, "+." DIGITS) ? newlocale(LC_ALL_MASK, "C", NULL) : NULL;
    if (!plain)
        return false;
    char *end;
    *number = strtod_l(*text, &end, plain);
    freelocale(plain);
    bool found = end > *text;
    *text = after_blanks(end);
    return found;
}

bool scl_spelling_take_bytes(const char **text, uint64_t bare_bytes, uint64_t *bytes)
{
    const char *at = *text;
    double amount;
    if (!take_real(&at, &amount))
        return false;
    unsigned place = scl_spelling_take_word(&at, "b|byte|bytes|k|kb|kib|m|mb|mib|g|gb|gib|t|tb|tib");
    amount *= (double)(place ? (uint64_t)1 << (place - 1) / 3 * 10 : bare_bytes);
    if (!(amount < 0x1p64) || (!place && amount != (double)(uint64_t)amount))
        return false;
    *bytes = (uint64_t)amount;
    *text = at;
    return true;
}

bool scl_spelling_take_seconds(const char **text, double *seconds)
{
    static const struct {
        const char *names;
        double seconds;
    } units[] = {{"us", 1e-6},
                 {"ms|msec", 1e-3},
                 {"s|sec|secs|second|seconds", 1},
                 {"m|min|mins|minute|minutes", 60},
                 {"h|hr|hour|hours", 3600}};
    if (!take_real(text, seconds))
        return false;
    for (size_t i = 0; i < SCL_COUNT(units); i++)
        if (scl_spelling_take_word(text, units[i].names)) {
            *seconds *= units[i].seconds;
            break;
        }
    return true;
}

size_t scl_spelling_distance(const char *text, size_t length, const char *word)
{
    enum { LONGEST = 40 };
    size_t word_length = strlen(word);
    if (length > LONGEST || word_length > LONGEST)
        return SIZE_MAX;
    unsigned char steps[LONGEST + 1][LONGEST + 1] = {0};
    for (size_t i = 0; i <= length; i++)
        for (size_t j = 0; j <= word_length; j++) {
            int least = (int)(i + j);
            if (i && j)
                least = MIN(MIN(steps[i - 1][j], steps[i][j - 1]) + 1,
                            steps[i - 1][j - 1] + (lower(text[i - 1]) != lower(word[j - 1])));
            if (i > 1 && j > 1 && lower(text[i - 1]) == lower(word[j - 2]) && lower(text[i - 2]) == lower(word[j - 1]))
                least = MIN(least, steps[i - 2][j - 2] + 1);
            steps[i][j] = (unsigned char)least;
        }
    return steps[length][word_length];
}
