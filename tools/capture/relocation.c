/* Moves the pointers in captured memory, which are found by the same rule as when it was captured. */
#include "tools/capture/relocation.h"

#include "tools/command.h"

static int compare_moves(const void *left, const void *right)
{
    const struct scl_move *a = left, *b = right;
    return (a->from > b->from) - (a->from < b->from);
}

struct scl_relocation scl_relocation_plan(const struct scl_capture *capture, const uint64_t *addresses)
{
    struct scl_relocation relocation = {scl_command_allocate(capture->block_count * sizeof(struct scl_move)), 0};
    for (size_t i = 0; i < capture->block_count; i++) {
        const struct scl_captured_block *facts = &capture->blocks[i].facts;
        if (facts->address && addresses[i])
            relocation.moves[relocation.count++] = (struct scl_move){facts->address, facts->bytes, addresses[i]};
    }
    qsort(relocation.moves, relocation.count, sizeof *relocation.moves, compare_moves);
    return relocation;
}

bool scl_relocation_move(const struct scl_relocation *relocation, uint64_t *address)
{
    const struct scl_move *move = relocation->moves;
    if (!relocation->count)
        return false;
    for (size_t count = relocation->count; count > 1; count -= count / 2)
        move += move[count / 2].from <= *address ? count / 2 : 0;
    if (*address - move->from > move->bytes)
        return false;
    *address += move->to - move->from;
    return true;
}

void scl_relocation_apply(const struct scl_relocation *relocation, char *data, size_t bytes)
{
    for (uint64_t at = 0, word; relocation->count && at + sizeof word <= bytes; at += sizeof word) {
        memcpy(&word, data + at, sizeof word);
        if (scl_relocation_move(relocation, &word))
            memcpy(data + at, &word, sizeof word);
    }
}
