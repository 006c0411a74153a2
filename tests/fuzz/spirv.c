/* SPIR-V, through the runtime's glance and the reader, with no validator before it: it gives a program, or an error in
 * the log. */
#include "runtime/program/build_request.h"
#include "runtime/program/il.h"
#include "tests/fuzz/target.h"

enum { BOUND_WORD = 3, HEADER_WORDS = 5, COUNT_SHIFT = 16 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

/* The start of any instruction of a checked module. */
static size_t pick_instruction(const uint32_t *words, size_t count, unsigned *seed)
{
    size_t at = HEADER_WORDS, goal = HEADER_WORDS + rand_r(seed) % (count - HEADER_WORDS);
    while (at + (words[at] >> COUNT_SHIFT) <= goal)
        at += words[at] >> COUNT_SHIFT;
    return at;
}

/* Few changes to bytes leave a module whole, so most are made to whole operands and instructions. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    uint32_t *words = (uint32_t *)data;
    size_t count = size / sizeof *words;
    if (count <= HEADER_WORDS || scl_il_check((struct scl_bytes){(const char *)data, size}) || rand_r(&seed) % 8 == 0)
        return LLVMFuzzerMutate(data, size, room);
    size_t at = pick_instruction(words, count, &seed), length = words[at] >> COUNT_SHIFT;
    uint32_t *operand = &words[at + (length > 1 ? 1 + rand_r(&seed) % (length - 1) : 0)];
    switch (rand_r(&seed) % 8) {
    case 0:
        memmove(words + at, words + at + length, (count - at - length) * sizeof *words);
        return size - length * sizeof *words;
    case 1:
        words[at] = length << COUNT_SHIFT | rand_r(&seed) % 404;
        return size;
    case 5:
        /* Takes an operand away. */
        if (length > 1) {
            memmove(words + at + length - 1, words + at + length, (count - at - length) * sizeof *words);
            words[at] -= 1U << COUNT_SHIFT;
        }
        return length > 1 ? size - sizeof *words : size;
    case 6: {
        /* Repeats the instruction elsewhere, with a result of its own if it has one. */
        size_t to = pick_instruction(words, count, &seed);
        if (size + length * sizeof *words > room)
            return size;
        memmove(words + to + length, words + to, (count - to) * sizeof *words);
        memmove(words + to, words + at + (at >= to ? length : 0), length * sizeof *words);
        if (length > 2 && rand_r(&seed) % 4)
            words[to + 1 + rand_r(&seed) % 2] = words[BOUND_WORD]++;
        return size + length * sizeof *words;
    }
    case 2:
        *operand += rand_r(&seed) % 9 - 4;
        return size;
    case 3:
        *operand = 1U << rand_r(&seed) % 32;
        return size;
    case 4:
        *operand = rand_r(&seed) % 190;
        return size;
    default:
        *operand = words[rand_r(&seed) % count];
        return size;
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct scl_bytes il = {(const char *)data, size};
    if (scl_il_check(il))
        return 0;
    require(scl_il_constant_bytes(il, 1) <= sizeof(uint64_t));
    struct scl_build_request request;
    struct scl_record result = {0};
    scl_build_request_init_il(&request, SCL_DIALECT_DEFAULT, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, il, "",
                              &(struct scl_options){0});
    scl_compiler_run(scl_record_bytes(&request.job), &result);
    require(scl_record_number(scl_record_bytes(&result), SCL_TAG_SUCCEEDED) ||
            strstr(scl_record_text(scl_record_bytes(&result), SCL_TAG_LOG), "error"));
    /* The compiler survives a fatal error of LLVM's, but the reader must not cause one. */
    require(!scl_record_number(scl_record_bytes(&result), SCL_TAG_ABANDONED) ||
            scl_record_number(scl_record_bytes(&result), SCL_TAG_SHORTAGE));
    free(result.data);
    scl_build_request_finish(&request);
    return 0;
}
