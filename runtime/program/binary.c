/* Writes and reads the container of a program binary. */
#include "runtime/program/binary.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "The format is little-endian.");

#define MAGIC "softclPB"
enum { FORMAT_VERSION = 2 };
enum { TAG_TYPE = 1, TAG_FLAGS = 2, TAG_BITCODE = 3, TAG_PROVENANCES = 4, TAG_DIALECT = 5 };

struct header {
    char magic[8];
    uint64_t version;
    uint64_t body_bytes;
    uint64_t checksum; /* XXH3-64 of the body. */
};

void scl_binary_write(struct scl_record *out, const struct scl_binary *contents)
{
    struct header header = {.version = FORMAT_VERSION};
    scl_record_extend(out, sizeof header);
    scl_record_add_number(out, TAG_TYPE, contents->type);
    scl_record_add_number(out, TAG_FLAGS, contents->flags);
    scl_record_add(out, TAG_BITCODE, contents->bitcode.data, contents->bitcode.size);
    scl_record_add(out, TAG_PROVENANCES, contents->provenances.data, contents->provenances.size);
    scl_record_add_number(out, TAG_DIALECT, contents->dialect);
    if (out->failed)
        return;
    memcpy(header.magic, MAGIC, sizeof header.magic);
    header.body_bytes = out->size - sizeof header;
    header.checksum = XXH3_64bits(out->data + sizeof header, header.body_bytes);
    memcpy(out->data, &header, sizeof header);
}

const char *scl_binary_read(struct scl_bytes bytes, struct scl_binary *contents)
{
    struct header header;
    if (bytes.size < sizeof header || memcmp(bytes.data, MAGIC, sizeof header.magic) != 0)
        return "it is not a softcl program binary";
    memcpy(&header, bytes.data, sizeof header);
    if (header.version < 1 || header.version > FORMAT_VERSION)
        return "its format is from a later release of softcl";
    if (header.body_bytes > bytes.size - sizeof header)
        return "it has been cut short";
    struct scl_bytes body = {bytes.data + sizeof header, header.body_bytes};
    if (header.checksum != XXH3_64bits(body.data, body.size))
        return "it is damaged: its checksum does not match";

    *contents = (struct scl_binary){
        .type = (cl_program_binary_type)scl_record_number(body, TAG_TYPE),
        .flags = (uint32_t)scl_record_number(body, TAG_FLAGS),
        .bitcode = scl_record_find(body, TAG_BITCODE),
        .provenances = scl_record_find(body, TAG_PROVENANCES),
        .dialect = header.version > 1 ? scl_record_number(body, TAG_DIALECT) : SCL_DIALECT_DEFAULT,
    };
    bool typed = contents->type == CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT ||
                 contents->type == CL_PROGRAM_BINARY_TYPE_LIBRARY ||
                 contents->type == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
    return typed && contents->bitcode.size ? NULL : "it lacks its type or its code";
}
