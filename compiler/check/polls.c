/* Recognises what loops do with atomic operations, and gives the sites their flags.
 *
 *     seen = *p;                                                  the read is SCL_SITE_SEEDS
 *     while ((old = atomic_cmpxchg(p, seen, f(seen))) != seen)
 *         seen = old;
 *
 *     while (atomic_xchg(lock, 1));                               SCL_SITE_SPINS
 *     while (atomic_load(count) < n);                             SCL_SITE_AWAITS
 *
 * Requires: nothing is instrumented yet.
 */
#include "compiler/check/instrumenter.h"

enum { MOST_STEPS = 10 };

static void add_flags(struct scl_instrumenter *checker, LLVMValueRef instruction, uint64_t flags)
{
    uint64_t *kept = SCL_NEW(checker->unit, uint64_t, 1);
    *kept = flags;
    scl_map_set(checker->unit, &checker->poll_flags, instruction, kept);
}

uint64_t scl_check_poll_flags(const struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    const uint64_t *flags = scl_map_get(&checker->poll_flags, instruction);
    return flags ? *flags : 0;
}

/* The private variable that a pointer leads into, or NULL. */
static LLVMValueRef variable_at(LLVMValueRef pointer)
{
    while (scl_bounds_source(pointer))
        pointer = scl_bounds_source(pointer);
    return LLVMIsAAllocaInst(pointer);
}

static bool keeps_value(LLVMValueRef value)
{
    if (!LLVMIsAGetElementPtrInst(value))
        return scl_bounds_source(value);
    for (int i = 1; i < LLVMGetNumOperands(value); i++)
        if (!LLVMIsConstant(LLVMGetOperand(value, (unsigned)i)) || !LLVMIsNull(LLVMGetOperand(value, (unsigned)i)))
            return false;
    return true;
}

/* Whether the program spells both the same, but for casts. */
static bool are_alike(struct scl_unit *unit, LLVMValueRef a, LLVMValueRef b, unsigned steps)
{
    while (keeps_value(a))
        a = LLVMGetOperand(a, 0);
    while (keeps_value(b))
        b = LLVMGetOperand(b, 0);
    if (a == b)
        return true;
    if (!steps || !LLVMIsAInstruction(a) || LLVMIsAPHINode(a) || LLVMIsAAllocaInst(a) ||
        scl_inspect_opcode(a) != scl_inspect_opcode(b) || LLVMGetNumOperands(a) != LLVMGetNumOperands(b))
        return false;
    if (LLVMIsAGetElementPtrInst(a) && scl_inspect_bytes(unit, LLVMGetGEPSourceElementType(a)) !=
                                           scl_inspect_bytes(unit, LLVMGetGEPSourceElementType(b)))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(a); i++)
        if (!are_alike(unit, LLVMGetOperand(a, i), LLVMGetOperand(b, i), steps - 1))
            return false;
    return true;
}

static bool only_moves_bits(LLVMValueRef value)
{
    switch (scl_inspect_opcode(value)) {
    case LLVMPHI:
    case LLVMSelect:
    case LLVMFreeze:
    case LLVMExtractElement:
    case LLVMInsertElement:
    case LLVMShuffleVector:
    case LLVMExtractValue:
    case LLVMInsertValue:
    case LLVMAnd:
    case LLVMOr:
    case LLVMShl:
    case LLVMLShr:
        return true;
    default:
        return LLVMIsACastInst(value);
    }
}

/* Adds what is stored or copied to a variable through this pointer, and the pointers made from it. */
static void add_writers(struct scl_unit *unit, LLVMValueRef pointer, struct scl_values *pending)
{
    SCL_EACH_USE (use, pointer) {
        LLVMValueRef user = LLVMGetUser(use);
        if (scl_bounds_source(user) == pointer)
            add_writers(unit, user, pending);
        else if (LLVMIsAStoreInst(user) && LLVMGetOperand(user, 1) == pointer)
            scl_values_add(unit, pending, LLVMGetOperand(user, 0));
        else if (scl_inspect_call(user, "llvm.memcpy.") && LLVMGetOperand(user, 0) == pointer)
            scl_values_add(unit, pending, user);
    }
}

/* Follows the expected value back, through the unions that programs pass it in. */
static void find_seeds(struct scl_instrumenter *checker, LLVMValueRef swap)
{
    struct scl_unit *unit = checker->unit;
    struct scl_values pending = {0};
    struct scl_map seen = {0};
    LLVMValueRef expected = LLVMGetOperand(swap, 1);
    scl_values_add(unit, &pending, variable_at(expected) ? variable_at(expected) : expected);
    while (pending.count) {
        LLVMValueRef value = pending.items[--pending.count];
        if (scl_map_get(&seen, value))
            continue;
        scl_map_set(unit, &seen, value, value);
        LLVMValueRef from = LLVMIsALoadInst(value)                    ? LLVMGetOperand(value, 0)
                            : scl_inspect_call(value, "llvm.memcpy.") ? LLVMGetOperand(value, 1)
                                                                      : NULL;
        if (LLVMIsAAllocaInst(value))
            add_writers(unit, value, &pending);
        else if (from && variable_at(from))
            scl_values_add(unit, &pending, variable_at(from));
        else if (from && are_alike(unit, from, LLVMGetOperand(swap, 0), MOST_STEPS))
            add_flags(checker, value, SCL_SITE_SEEDS);
        for (int i = 0; only_moves_bits(value) && i < LLVMGetNumOperands(value); i++)
            scl_values_add(unit, &pending, LLVMGetOperand(value, (unsigned)i));
    }
}

struct spin {
    struct scl_instrumenter *checker;
    const struct scl_check_loop *loop;
    LLVMValueRef poll;
};

/* Whether a value is the same on every trip, so long as the poll's result is. */
static bool is_fixed(const struct spin *spin, LLVMValueRef value, bool may_use_poll, unsigned steps)
{
    if (!LLVMIsAInstruction(value) || !scl_check_loop_has(spin->loop, LLVMGetInstructionParent(value)))
        return true;
    if (value == spin->poll)
        return may_use_poll;
    const struct scl_checked_builtin *builtin = scl_check_builtin(spin->checker->unit, &spin->checker->builtins, value);
    bool computes = LLVMIsACallInst(value)
                        ? scl_bounds_source(value) || (builtin && builtin->treatment == SCL_TREAT_COMPUTE)
                        : !scl_inspect_address(value);
    if (!steps || !computes)
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!is_fixed(spin, LLVMGetOperand(value, i), may_use_poll, steps - 1))
            return false;
    return true;
}

static bool gets_on_by_itself(const struct spin *spin, LLVMValueRef instruction)
{
    if (LLVMIsATerminatorInst(instruction) && LLVMGetNumSuccessors(instruction) > 1)
        return !is_fixed(
            spin, LLVMIsABranchInst(instruction) ? LLVMGetCondition(instruction) : LLVMGetOperand(instruction, 0), true,
            MOST_STEPS);
    if (LLVMIsAStoreInst(instruction))
        return !variable_at(LLVMGetOperand(instruction, 1));
    const struct scl_checked_builtin *builtin =
        scl_check_builtin(spin->checker->unit, &spin->checker->builtins, instruction);
    return builtin && builtin->treatment == SCL_TREAT_ATOMIC && instruction != spin->poll;
}

/* A compare-and-swap that goes on with what it has seen is no lock. */
static bool resets_expected(const struct spin *spin, LLVMValueRef instruction)
{
    return LLVMIsAStoreInst(instruction) && variable_at(LLVMGetOperand(spin->poll, 1)) &&
           variable_at(LLVMGetOperand(instruction, 1)) == variable_at(LLVMGetOperand(spin->poll, 1)) &&
           is_fixed(spin, LLVMGetOperand(instruction, 0), false, MOST_STEPS);
}

/* Whether the loop can do nothing but repeat the poll until its result changes. */
static bool only_polls(const struct spin *spin, bool must_reset)
{
    for (unsigned i = 0; i < LLVMGetNumArgOperands(spin->poll); i++)
        if (!is_fixed(spin, LLVMGetOperand(spin->poll, i), false, MOST_STEPS))
            return false;
    for (unsigned b = 0; b < spin->loop->blocks.count; b++)
        SCL_EACH_IN_BLOCK (instruction, LLVMValueAsBasicBlock(spin->loop->blocks.items[b])) {
            if (gets_on_by_itself(spin, instruction))
                return false;
            must_reset = must_reset && !resets_expected(spin, instruction);
        }
    return !must_reset;
}

static bool is_kernel_argument(LLVMValueRef item, LLVMValueRef parameter)
{
    for (unsigned i = 0; i < SCL_ITEM_ARGUMENTS; i++)
        if (LLVMGetParam(item, i) == parameter)
            return false;
    return true;
}

/* Whether a sub-group's work-items all have the same value, so long as the poll gives them the same result. */
static bool is_uniform(const struct spin *spin, LLVMValueRef value, unsigned steps)
{
    LLVMValueRef item = spin->checker->lowering->item;
    if (LLVMIsAArgument(value))
        return !scl_check_has_frame(spin->checker, item) && is_kernel_argument(item, value);
    if (!LLVMIsAInstruction(value))
        return true;
    const struct scl_checked_builtin *builtin = scl_check_builtin(spin->checker->unit, &spin->checker->builtins, value);
    bool computes =
        LLVMIsACallInst(value)
            ? value == spin->poll || scl_bounds_source(value) || (builtin && builtin->traits & SCL_CALL_IS_UNIFORM)
            : !scl_inspect_address(value) && !LLVMIsAPHINode(value) && !LLVMIsAAllocaInst(value);
    if (!steps || !computes)
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!is_uniform(spin, LLVMGetOperand(value, i), steps - 1))
            return false;
    return true;
}

/* Within another loop, as in a lock that tests before it sets, some may come back while the rest wait to go on. */
static bool leaves_together(const struct spin *spin)
{
    if (scl_check_loops_around(spin->checker, spin->poll)->next)
        return false;
    for (unsigned b = 0; b < spin->loop->blocks.count; b++) {
        LLVMValueRef branch = LLVMGetBasicBlockTerminator(LLVMValueAsBasicBlock(spin->loop->blocks.items[b]));
        if (!is_uniform(spin, branch, MOST_STEPS))
            return false;
    }
    return true;
}

/* What a loop that only repeats it would be doing, or 0. */
static uint64_t flags_of_poll(LLVMValueRef call, uint32_t traits)
{
    LLVMValueRef operand = LLVMGetNumArgOperands(call) > 1 ? LLVMGetOperand(call, 1) : NULL;
    if (traits & SCL_CALL_ONLY_READS)
        return SCL_SITE_AWAITS;
    if (traits & SCL_CALL_COMPARES)
        return operand == LLVMGetOperand(call, 2) ? SCL_SITE_AWAITS : SCL_SITE_SPINS;
    if (traits & SCL_CALL_EXCHANGES)
        return SCL_SITE_SPINS;
    return operand && LLVMIsConstant(operand) && LLVMIsNull(operand) ? SCL_SITE_AWAITS : 0;
}

void scl_check_find_polls(struct scl_instrumenter *checker, struct scl_values instructions)
{
    for (unsigned i = 0; i < instructions.count; i++) {
        LLVMValueRef call = instructions.items[i];
        const struct scl_checked_builtin *builtin = scl_check_builtin(checker->unit, &checker->builtins, call);
        if (!builtin || builtin->treatment != SCL_TREAT_ATOMIC)
            continue;
        const struct scl_check_loops *loops = scl_check_loops_around(checker, call);
        bool compares = builtin->traits & SCL_CALL_COMPARES;
        if (loops && compares)
            find_seeds(checker, call);
        uint64_t flags = flags_of_poll(call, builtin->traits);
        for (; loops && flags; loops = loops->next) {
            const struct spin spin = {checker, loops->loop, call};
            if (only_polls(&spin, compares && builtin->signature.parameters[1].is_pointer))
                add_flags(checker, call,
                          flags == SCL_SITE_AWAITS && leaves_together(&spin) ? flags | SCL_SITE_AWAITS_ALIKE : flags);
        }
    }
}
