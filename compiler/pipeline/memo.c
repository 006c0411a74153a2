/* A small, direct-mapped table of results. */
#include "compiler/pipeline/memo.h"

#include "compiler/ir/inspect.h"

#include <llvm-c/BitWriter.h>
#include <pthread.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SLOT_COUNT = 256, MOST_RESULT_BYTES = 16 << 10, MOST_INSTRUCTIONS = 500 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Under `lock`. Nothing of LLVM's is called there, since it could abandon the job. */
static struct scl_memo_lookup slots[SLOT_COUNT];

/* The variants that are left out take names and lines from the source, which the IR does not hold all of. */
static bool is_worth_remembering(const struct scl_lowering *lowering)
{
    const struct scl_generation *generation = lowering->generation;
    if (generation->form || generation->dump || generation->verifies || generation->tested_step ||
        *generation->skipped_step ||
        lowering->variant->flags &
            (SCL_VARIANT_DEBUG | SCL_VARIANT_CHECKED | SCL_VARIANT_EXPLAINED | SCL_VARIANT_LINES | SCL_VARIANT_COUNTED))
        return false;
    unsigned count = 0;
    SCL_EACH_FUNCTION (function, lowering->unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (++count > MOST_INSTRUCTIONS)
                return false;
    return ftell(lowering->unit->log) == 0 && ftell(generation->remarks) == 0;
}

/* What the earlier steps have found out and keep outside the IR. */
static void hash_findings(XXH3_state_t *hash, const struct scl_lowering *lowering)
{
    _Static_assert(sizeof *lowering - sizeof lowering->target - sizeof lowering->code == 200,
                   "If a step before the memo's checkpoint sets the new field, and a later one reads it, hash it here");
    const uint64_t facts[] = {lowering->parameter_count,   lowering->locals.count,       lowering->has_callees,
                              lowering->lanes_cooperate,   lowering->gangs_may_split,    lowering->lanes_may_split,
                              lowering->has_many_barriers, lowering->interleaves_columns};
    XXH3_128bits_update(hash, facts, sizeof facts);
    XXH3_128bits_update(hash, &lowering->gang, sizeof lowering->gang);
    XXH3_128bits_update(hash, &lowering->code, sizeof lowering->code);
    unsigned input_count = lowering->parameter_count - SCL_ITEM_ARGUMENTS;
    XXH3_128bits_update(hash, lowering->is_image, (input_count - lowering->locals.count) * sizeof(bool));
    for (const struct scl_input *input = lowering->inputs; input < lowering->inputs + input_count; input++) {
        const uint64_t fields[] = {input->kind, input->offset_bytes, input->bytes, input->alignment, input->unaliased};
        XXH3_128bits_update(hash, fields, sizeof fields);
    }
}

static XXH128_hash_t identify(const struct scl_lowering *lowering)
{
    XXH3_state_t hash;
    XXH3_INITSTATE(&hash);
    XXH3_128bits_reset(&hash);
    XXH3_128bits_update(&hash, lowering->variant, sizeof *lowering->variant);
    XXH3_128bits_update(&hash, lowering->generation->cpu, sizeof *lowering->generation->cpu);
    XXH3_128bits_update(&hash, &lowering->unit->withheld, sizeof lowering->unit->withheld);
    hash_findings(&hash, lowering);
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(lowering->unit->module);
    XXH3_128bits_update(&hash, LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode));
    LLVMDisposeMemoryBuffer(bitcode);
    return XXH3_128bits_digest(&hash);
}

bool scl_memo_recall(const struct scl_lowering *lowering)
{
    if (!is_worth_remembering(lowering))
        return false;
    struct scl_memo_lookup *lookup = lowering->generation->memo;
    XXH128_hash_t hash = identify(lowering);
    *lookup = (struct scl_memo_lookup){.low = hash.low64, .high = hash.high64};
    pthread_mutex_lock(&lock);
    const struct scl_memo_lookup *slot = &slots[lookup->low % SLOT_COUNT];
    if (slot->low == lookup->low && slot->high == lookup->high)
        scl_record_append(&lookup->found, scl_record_bytes(&slot->found));
    pthread_mutex_unlock(&lock);
    return lookup->found.size;
}

void scl_memo_add(const struct scl_memo_lookup *lookup, struct scl_bytes result)
{
    if ((!lookup->low && !lookup->high) || result.size > MOST_RESULT_BYTES)
        return;
    struct scl_memo_lookup entry = {.low = lookup->low, .high = lookup->high};
    scl_record_append(&entry.found, result);
    pthread_mutex_lock(&lock);
    struct scl_memo_lookup *slot = &slots[lookup->low % SLOT_COUNT];
    free(slot->found.data);
    *slot = entry;
    pthread_mutex_unlock(&lock);
}
