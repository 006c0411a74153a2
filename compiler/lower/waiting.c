/* Follows what a loop polls through values, branches and memory, to see whether it reaches an exit. Whatever it can
 * affect is *tainted*.
 */
#include "compiler/lower/waiting.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"

#include <sys/param.h>

struct loop {
    struct scl_unit *unit;
    const struct scl_block *blocks;
    unsigned header, end;
    bool has_fence;

    /* For the kind of poll that is being followed. */
    enum scl_poll poll;
    struct scl_map values, objects;
    bool taints_some_object, taints_every_object;
    bool *is_controlled; /* By block, from the header on: a tainted branch decides whether it runs. */
    bool *is_join;       /* Such a branch decides by which edge it is entered. */
    bool changed, reaches_exit;
};

static bool is_shared(LLVMValueRef address)
{
    return address && scl_inspect_space(address) != SCL_SPACE_PRIVATE &&
           scl_inspect_space(address) != SCL_SPACE_CONSTANT;
}

enum scl_poll scl_waiting_poll(LLVMValueRef instruction)
{
    if (LLVMIsAFenceInst(instruction))
        return SCL_POLL_LOAD;
    if (!is_shared(scl_inspect_address(instruction)) || scl_inspect_is_plain_access(instruction) ||
        !LLVMGetFirstUse(instruction))
        return SCL_POLL_NONE;
    if (LLVMIsALoadInst(instruction))
        return SCL_POLL_LOAD;
    bool counts = LLVMIsAAtomicRMWInst(instruction) && (LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpAdd ||
                                                        LLVMGetAtomicRMWBinOp(instruction) == LLVMAtomicRMWBinOpSub);
    return counts ? SCL_POLL_COUNT : SCL_POLL_EXCHANGE;
}

/* The variable or the argument that an instruction accesses, or NULL if that is not known. */
static LLVMValueRef object_of(LLVMValueRef instruction)
{
    LLVMValueRef pointer = scl_inspect_address(instruction);
    while (pointer && (LLVMIsAGetElementPtrInst(pointer) || LLVMIsAAddrSpaceCastInst(pointer)))
        pointer = LLVMGetOperand(pointer, 0);
    bool is_known =
        pointer && (LLVMIsAAllocaInst(pointer) || LLVMIsAArgument(pointer) || LLVMIsAGlobalVariable(pointer));
    return is_known ? pointer : NULL;
}

static void set(struct loop *loop, bool *flag)
{
    loop->changed |= !*flag;
    *flag = true;
}

static void add(struct loop *loop, struct scl_map *map, LLVMValueRef value)
{
    loop->changed |= !scl_map_get(map, value);
    scl_map_set(loop->unit, map, value, value);
}

static bool reads_taint(const struct loop *loop, LLVMValueRef instruction)
{
    LLVMValueRef address = scl_inspect_address(instruction), object = object_of(instruction);
    if (scl_waiting_poll(instruction) == loop->poll ||
        (loop->has_fence && loop->poll == SCL_POLL_LOAD && LLVMIsALoadInst(instruction) && is_shared(address)))
        return true;
    if (!scl_ir_reads_memory(instruction) || (address && scl_inspect_space(address) == SCL_SPACE_CONSTANT))
        return false;
    return loop->taints_every_object ||
           (object ? scl_map_get(&loop->objects, object) != NULL : loop->taints_some_object);
}

/* What an atomic writes is read by a poll, and a barrier writes nothing. */
static void taint_what_is_written(struct loop *loop, LLVMValueRef instruction)
{
    bool is_call_with_effect = LLVMIsACallInst(instruction) && LLVMGetNumArgOperands(instruction) &&
                               scl_ir_writes_memory(instruction) && !scl_inspect_call(instruction, "llvm.lifetime.");
    if (!LLVMIsAStoreInst(instruction) && !is_call_with_effect)
        return;
    set(loop, &loop->taints_some_object);
    if (object_of(instruction))
        add(loop, &loop->objects, object_of(instruction));
    else
        set(loop, &loop->taints_every_object);
}

/* Marks the blocks up to the one where the sides of a tainted branch are together again. */
static void taint_control(struct loop *loop, unsigned branch)
{
    const struct scl_block *blocks = loop->blocks;
    for (unsigned b = branch, reach = branch + 1; b < reach && !loop->reaches_exit; b++) {
        if (b != branch && !loop->is_join[b - loop->header])
            continue;
        if (b != branch)
            set(loop, &loop->is_controlled[b - loop->header]);
        for (unsigned i = 0; i < blocks[b].successor_count; i++) {
            unsigned to = blocks[b].successors[i];
            loop->reaches_exit |= to >= loop->end || to == loop->header;
            if (loop->reaches_exit)
                return;
            set(loop, &loop->is_join[to - loop->header]);
            if (to <= b) /* The trips of an inner loop depend on it, so that loop's own branches do. */
                for (unsigned inner = to; inner < blocks[to].end; inner++)
                    set(loop, &loop->is_controlled[inner - loop->header]);
            reach = MAX(reach, to);
        }
    }
}

static void visit_block(struct loop *loop, unsigned b)
{
    bool is_controlled = loop->is_controlled[b - loop->header];
    SCL_EACH_IN_BLOCK (instruction, loop->blocks[b].ref) {
        bool is_tainted = is_controlled || reads_taint(loop, instruction) ||
                          (LLVMIsAPHINode(instruction) && loop->is_join[b - loop->header]);
        for (int i = 0; !is_tainted && i < LLVMGetNumOperands(instruction); i++)
            is_tainted = scl_map_get(&loop->values, LLVMGetOperand(instruction, (unsigned)i));
        if (!is_tainted)
            continue;
        add(loop, &loop->values, instruction);
        taint_what_is_written(loop, instruction);
        if (LLVMIsATerminatorInst(instruction) && loop->blocks[b].successor_count > 1)
            taint_control(loop, b);
    }
}

static bool affects_exit(struct loop loop, enum scl_poll poll)
{
    loop.poll = poll;
    loop.is_controlled = SCL_NEW(loop.unit, bool, loop.end - loop.header);
    loop.is_join = SCL_NEW(loop.unit, bool, loop.end - loop.header);
    do {
        loop.changed = false;
        for (unsigned b = loop.header; b < loop.end && !loop.reaches_exit; b++)
            visit_block(&loop, b);
    } while (loop.changed && !loop.reaches_exit);
    return loop.reaches_exit;
}

enum scl_poll scl_waiting_cause(struct scl_unit *unit, const struct scl_cfg *cfg, unsigned header)
{
    struct loop loop = {.unit = unit, .blocks = cfg->blocks, .header = header, .end = cfg->blocks[header].end};
    bool polls[SCL_POLL_NONE + 1] = {0}, has_exit = false;
    for (unsigned b = header; b < loop.end; b++) {
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref) {
            polls[scl_waiting_poll(instruction)] = true;
            loop.has_fence |= LLVMIsAFenceInst(instruction) != NULL;
        }
        for (unsigned i = 0; i < cfg->blocks[b].successor_count; i++)
            has_exit |= cfg->blocks[b].successors[i] >= loop.end;
    }
    if (polls[SCL_POLL_EXCHANGE] && scl_waiting_only_retries(unit, cfg, header))
        return SCL_POLL_NONE;
    enum scl_poll poll = 0;
    while (poll < SCL_POLL_NONE && !(polls[poll] && (!has_exit || affects_exit(loop, poll))))
        poll++;
    return poll;
}

/* 1 for an atomic that adds a constant, -1 for one that subtracts it, else 0. */
static int direction_of(LLVMValueRef instruction)
{
    int64_t step;
    if (!LLVMIsAAtomicRMWInst(instruction) || !scl_inspect_constant(LLVMGetOperand(instruction, 1), &step))
        return 0;
    LLVMAtomicRMWBinOp operation = LLVMGetAtomicRMWBinOp(instruction);
    int sign = (step > 0) - (step < 0);
    return operation == LLVMAtomicRMWBinOpAdd ? sign : operation == LLVMAtomicRMWBinOpSub ? -sign : 0;
}

bool scl_waiting_may_livelock(const struct scl_cfg *cfg, unsigned header, enum scl_poll cause)
{
    LLVMValueRef polled = NULL;
    bool polls_several = false, counts[3] = {0};
    for (unsigned b = header; b < cfg->blocks[header].end; b++)
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref)
            if (scl_waiting_poll(instruction) == cause) {
                polls_several |= !object_of(instruction) || (polled && polled != object_of(instruction));
                polled = object_of(instruction);
            }
    unsigned writes = 0;
    for (unsigned b = header; b < cfg->blocks[header].end; b++)
        SCL_EACH_IN_BLOCK (instruction, cfg->blocks[b].ref) {
            if (!is_shared(scl_inspect_address(instruction)) || scl_inspect_is_plain_access(instruction) ||
                LLVMIsALoadInst(instruction) ||
                (!polls_several && object_of(instruction) && object_of(instruction) != polled))
                continue;
            int direction = direction_of(instruction);
            writes += !direction || !counts[direction + 1];
            counts[direction + 1] = true;
        }
    return writes > 1;
}
