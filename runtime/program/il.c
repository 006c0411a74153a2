/* Checks the outline of a SPIR-V module, and finds its specialisation constants. */
#include "runtime/program/il.h"

#include "runtime/device/spirv.h"

#include <spirv/unified1/spirv.h>

enum { HEADER_BYTES = 5 * sizeof(uint32_t) };

/* A word that is not there reads as 0, which no id is. */
static uint32_t word_at(struct scl_bytes bytes, size_t index)
{
    uint32_t word = 0;
    if (index < bytes.size / sizeof word)
        memcpy(&word, bytes.data + index * sizeof word, sizeof word);
    return word;
}

static SpvOp opcode_of(struct scl_bytes instruction)
{
    return word_at(instruction, 0) & SpvOpCodeMask;
}

static struct scl_bytes instructions_of(struct scl_bytes il)
{
    return (struct scl_bytes){il.data + HEADER_BYTES, il.size - HEADER_BYTES};
}

/* Returns false at the end, or at a malformed instruction, which stays in `rest`. */
static bool take(struct scl_bytes *rest, struct scl_bytes *instruction)
{
    size_t bytes = (word_at(*rest, 0) >> SpvWordCountShift) * sizeof(uint32_t);
    if (bytes == 0 || bytes > rest->size)
        return false;
    *instruction = (struct scl_bytes){rest->data, bytes};
    *rest = (struct scl_bytes){rest->data + bytes, rest->size - bytes};
    return true;
}

const char *scl_il_check(struct scl_bytes il)
{
    if (word_at(il, 0) == __builtin_bswap32(SpvMagicNumber))
        return "its words are not in the host's byte order";
    if (word_at(il, 0) != SpvMagicNumber || il.size < HEADER_BYTES)
        return "it does not start with SPIR-V's header";
    uint32_t version = word_at(il, 1);
    if ((version & 0xffff00ff) != 0x10000 || (version >> 8 & 0xff) > SCL_SPIRV_LAST_MINOR)
        return "its version is not one of those in CL_DEVICE_IL_VERSION";
    struct scl_bytes rest = instructions_of(il), instruction;
    while (take(&rest, &instruction))
        continue;
    return rest.size ? "an instruction has no words, or is cut short" : NULL;
}

static size_t type_bytes(struct scl_bytes il, uint32_t id)
{
    for (struct scl_bytes rest = instructions_of(il), at; take(&rest, &at);)
        if ((opcode_of(at) == SpvOpTypeInt || opcode_of(at) == SpvOpTypeFloat) && word_at(at, 1) == id)
            return word_at(at, 2) <= 64 ? word_at(at, 2) / 8 : 0;
    return 0;
}

size_t scl_il_constant_bytes(struct scl_bytes il, uint32_t spec_id)
{
    uint32_t id = 0;
    for (struct scl_bytes rest = instructions_of(il), at; take(&rest, &at);) {
        SpvOp opcode = opcode_of(at);
        if (opcode == SpvOpDecorate && word_at(at, 2) == SpvDecorationSpecId && word_at(at, 3) == spec_id)
            id = word_at(at, 1);
        else if (opcode == SpvOpGroupDecorate && word_at(at, 1) == id)
            id = word_at(at, 2);
        else if ((opcode == SpvOpSpecConstantTrue || opcode == SpvOpSpecConstantFalse) && word_at(at, 2) == id)
            return 1;
        else if (opcode == SpvOpSpecConstant && word_at(at, 2) == id)
            return type_bytes(il, word_at(at, 1));
    }
    return 0;
}
