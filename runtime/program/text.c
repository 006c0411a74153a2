/* Joins the strings of a program into its source. Each may be a whole file, or a whole buffer that holds one. */
#include "runtime/program/text.h"

#include "abi/job.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* How far the source has been read, and what that place lies in. */
struct scan {
    size_t at;
    enum { CODE, LINE_COMMENT, BLOCK_COMMENT, QUOTES } state;
    char quote;
};

/* `rest` has two bytes at least. Returns how many it has passed. */
static size_t step(struct scan *scan, const char *rest)
{
    if (scan->state == BLOCK_COMMENT) {
        scan->state = memcmp(rest, "*/", 2) == 0 ? CODE : BLOCK_COMMENT;
        return scan->state == CODE ? 2 : 1;
    }
    if (rest[0] == '\\' && rest[1])
        return 2;
    if (scan->state == CODE && rest[0] == '/' && (rest[1] == '/' || rest[1] == '*')) {
        scan->state = rest[1] == '/' ? LINE_COMMENT : BLOCK_COMMENT;
        return 2;
    }
    if (rest[0] == '\n' || (scan->state == QUOTES && rest[0] == scan->quote)) {
        scan->state = CODE;
    } else if (scan->state == CODE && (rest[0] == '"' || rest[0] == '\'')) {
        scan->state = QUOTES;
        scan->quote = rest[0];
    }
    return 1;
}

/* A comment between its two marks may hold any bytes. A line comment can be the end of a file. */
static void cut_at_nul(struct scl_record *source, struct scan *scan)
{
    while (scan->at + 1 < source->size) {
        if (source->data[scan->at] || scan->state == BLOCK_COMMENT)
            scan->at += step(scan, source->data + scan->at);
        else
            source->size = scan->at;
    }
}

struct scl_record scl_text_join(size_t count, const char **strings, const size_t *lengths, uint64_t withheld)
{
    enum { MARK_BYTES = sizeof BYTE_ORDER_MARK - 1 };
    struct scl_record source = {0};
    struct scan scan = {0};
    for (size_t i = 0; i < count; i++) {
        struct scl_bytes text = {strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i])};
        /* A length from `sizeof` counts the closing NUL. */
        while (text.size > 0 && text.data[text.size - 1] == '\0')
            text.size--;
        /* Clang takes the one at the very start. */
        if (source.size && text.size >= MARK_BYTES && memcmp(text.data, BYTE_ORDER_MARK, MARK_BYTES) == 0 &&
            !(withheld & SCL_LIBERTY_INNER_BYTE_ORDER_MARK))
            text = (struct scl_bytes){text.data + MARK_BYTES, text.size - MARK_BYTES};
        scl_record_append(&source, text);
        if (memchr(text.data, '\0', text.size) && !(withheld & SCL_LIBERTY_BYTES_AFTER_NUL))
            cut_at_nul(&source, &scan);
    }
    scl_record_append(&source, (struct scl_bytes){"", 1});
    source.size -= !source.failed;
    return source;
}
