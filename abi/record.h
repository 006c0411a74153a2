/* Records: lists of tagged fields in one block of bytes. Jobs, results and program binaries are all made of them.
 *
 * A field is a 32-bit tag, a 32-bit length, that many bytes, and one to eight zeros that end on a multiple of 8. So
 * the contents of a field are aligned for any plain struct, and can be used in place as a C string.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Bytes that something else owns. */
struct scl_bytes {
    const char *data;
    size_t size;
};

/* A record being written. Starts as zeros; free `data` afterwards. */
struct scl_record {
    char *data;
    size_t size;
    size_t capacity;
    bool failed; /* Memory ran out, so fields are missing. */
};

struct scl_record_field {
    uint32_t tag;
    struct scl_bytes bytes;
};

static inline struct scl_bytes scl_record_bytes(const struct scl_record *record)
{
    return (struct scl_bytes){record->data, record->size};
}

/* Adds `size` bytes for the caller to fill. Returns NULL if the record has failed. */
static inline char *scl_record_extend(struct scl_record *record, size_t size)
{
    if (!record->failed && record->capacity - record->size <= size) {
        size_t capacity = record->size + record->size / 2 + size + 1024;
        char *data = size < SIZE_MAX / 4 ? realloc(record->data, capacity) : NULL;
        if (data) {
            record->data = data;
            record->capacity = capacity;
        }
        record->failed = !data;
    }
    if (record->failed)
        return NULL;
    record->size += size;
    return record->data + record->size - size;
}

/* Adds bytes as they are, such as the fields of another record. */
static inline void scl_record_append(struct scl_record *record, struct scl_bytes bytes)
{
    char *room = scl_record_extend(record, bytes.size);
    if (room && bytes.size)
        memcpy(room, bytes.data, bytes.size);
}

static inline void scl_record_add(struct scl_record *record, uint32_t tag, const void *data, size_t size)
{
    static const char zeros[8];
    const uint32_t head[] = {tag, (uint32_t)size};
    record->failed |= size > UINT32_MAX;
    scl_record_append(record, (struct scl_bytes){(const char *)head, sizeof head});
    scl_record_append(record, (struct scl_bytes){data, size});
    scl_record_append(record, (struct scl_bytes){zeros, 8 - size % 8});
}

static inline void scl_record_add_text(struct scl_record *record, uint32_t tag, const char *text)
{
    scl_record_add(record, tag, text, strlen(text));
}

static inline void scl_record_add_number(struct scl_record *record, uint32_t tag, uint64_t number)
{
    scl_record_add(record, tag, &number, sizeof number);
}

/* Takes the first field off `rest`. Returns false at the end, or at a malformed field, which stays in `rest`. */
static inline bool scl_record_next(struct scl_bytes *rest, struct scl_record_field *field)
{
    uint32_t head[2];
    if (rest->size < sizeof head)
        return false;
    memcpy(head, rest->data, sizeof head);
    size_t field_bytes = sizeof head + ((size_t)head[1] / 8 + 1) * 8;
    if (field_bytes > rest->size || rest->data[sizeof head + head[1]] != '\0')
        return false;
    *field = (struct scl_record_field){head[0], {rest->data + sizeof head, head[1]}};
    *rest = (struct scl_bytes){rest->data + field_bytes, rest->size - field_bytes};
    return true;
}

/* Moves `rest` past the next field that has `tag`, and returns its contents: with NULL data, if there is none. */
static inline struct scl_bytes scl_record_take(struct scl_bytes *rest, uint32_t tag)
{
    for (struct scl_record_field field; scl_record_next(rest, &field);)
        if (field.tag == tag)
            return field.bytes;
    return (struct scl_bytes){0};
}

static inline struct scl_bytes scl_record_find(struct scl_bytes record, uint32_t tag)
{
    return scl_record_take(&record, tag);
}

static inline size_t scl_record_count(struct scl_bytes record, uint32_t tag)
{
    size_t count = 0;
    while (scl_record_take(&record, tag).data)
        count++;
    return count;
}

/* An absent field reads as "". */
static inline const char *scl_record_text(struct scl_bytes record, uint32_t tag)
{
    const char *text = scl_record_find(record, tag).data;
    return text ? text : "";
}

/* An absent field reads as 0. */
static inline uint64_t scl_record_number(struct scl_bytes record, uint32_t tag)
{
    uint64_t number = 0;
    struct scl_bytes bytes = scl_record_find(record, tag);
    if (bytes.size == sizeof number)
        memcpy(&number, bytes.data, sizeof number);
    return number;
}
