/* A small, direct-mapped table of objects. */
#include "compiler/pipeline/memo.h"

#include "compiler/ir/inspect.h"

#include <llvm-c/BitWriter.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SLOT_COUNT = 256, MOST_OBJECT_BYTES = 16 << 10, MOST_INSTRUCTIONS = 1500 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Under `lock`. Nothing of LLVM's is called there, since it could abandon the job. */
static struct slot {
    struct scl_memo_key key;
    size_t size_bytes;
    char *object;
} slots[SLOT_COUNT];

static bool is_small(LLVMModuleRef module)
{
    unsigned count = 0;
    SCL_EACH_FUNCTION (function, module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (++count > MOST_INSTRUCTIONS)
                return false;
    return true;
}

struct scl_memo_key scl_memo_identify(LLVMModuleRef module, const struct scl_cpu *cpu, LLVMCodeGenOptLevel level)
{
    if (!is_small(module))
        return (struct scl_memo_key){0};
    LLVMMemoryBufferRef bitcode = LLVMWriteBitcodeToMemoryBuffer(module);
    XXH128_hash_t hash = XXH3_128bits_withSeed(LLVMGetBufferStart(bitcode), LLVMGetBufferSize(bitcode),
                                               XXH3_64bits_withSeed(cpu, sizeof *cpu, level));
    LLVMDisposeMemoryBuffer(bitcode);
    return (struct scl_memo_key){hash.low64, hash.high64};
}

LLVMMemoryBufferRef scl_memo_find(struct scl_memo_key key)
{
    char object[MOST_OBJECT_BYTES];
    pthread_mutex_lock(&lock);
    const struct slot *slot = &slots[key.low % SLOT_COUNT];
    size_t size_bytes = slot->key.low == key.low && slot->key.high == key.high ? slot->size_bytes : 0;
    if (size_bytes)
        memcpy(object, slot->object, size_bytes);
    pthread_mutex_unlock(&lock);
    return size_bytes ? LLVMCreateMemoryBufferWithMemoryRangeCopy(object, size_bytes, "") : NULL;
}

void scl_memo_add(struct scl_memo_key key, LLVMMemoryBufferRef object)
{
    size_t size_bytes = LLVMGetBufferSize(object);
    char *copy = (key.low || key.high) && size_bytes <= MOST_OBJECT_BYTES ? malloc(size_bytes) : NULL;
    if (!copy)
        return;
    memcpy(copy, LLVMGetBufferStart(object), size_bytes);
    pthread_mutex_lock(&lock);
    struct slot *slot = &slots[key.low % SLOT_COUNT];
    free(slot->object);
    *slot = (struct slot){key, size_bytes, copy};
    pthread_mutex_unlock(&lock);
}
