/* Recognises the loop that updates a word by compare-and-swap:
 *
 *     do { expected = seen; seen = atomic_cmpxchg(p, expected, f(expected)); } while (seen != expected);
 *
 * It goes round again only because another work-item has just succeeded, so it never waits for one.
 */
#include "compiler/lower/waiting.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/inspect.h"

enum { MOST_STEPS = 16 };

/* Where some bits come from. Programs pass the word through unions and vectors. `value` is NULL for zeros. */
struct origin {
    LLVMValueRef value;
    uint64_t first_bit;
};

struct retry {
    struct scl_unit *unit;
    LLVMValueRef exchange;
    uint64_t bits;
};

static bool is_member(const struct retry *retry, LLVMValueRef value, unsigned index)
{
    return LLVMIsAExtractValueInst(value) && LLVMGetOperand(value, 0) == retry->exchange &&
           LLVMGetIndices(value)[0] == index;
}

static uint64_t bits_of(const struct retry *retry, LLVMTypeRef type)
{
    return LLVMGetTypeKind(type) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(type)
                                                        : 8 * scl_inspect_bytes(retry->unit, type);
}

static struct origin trace(const struct retry *retry, struct origin origin, unsigned steps);

static struct origin trace_operand(const struct retry *retry, LLVMValueRef value, unsigned operand, uint64_t first_bit,
                                   unsigned steps)
{
    return trace(retry, (struct origin){LLVMGetOperand(value, operand), first_bit}, steps - 1);
}

static struct origin trace_integer(const struct retry *retry, struct origin origin, unsigned steps)
{
    LLVMValueRef value = origin.value;
    uint64_t first = origin.first_bit, end = first + retry->bits, width = bits_of(retry, LLVMTypeOf(value));
    int64_t constant = 0;
    bool has_constant = LLVMIsABinaryOperator(value) && scl_inspect_constant(LLVMGetOperand(value, 1), &constant);
    uint64_t amount = (uint64_t)constant, field = UINT64_MAX >> (64 - retry->bits) << first % 64;
    LLVMOpcode opcode = scl_inspect_opcode(value);
    if (opcode == LLVMZExt && first >= bits_of(retry, LLVMTypeOf(LLVMGetOperand(value, 0))))
        return (struct origin){0};
    if (opcode == LLVMTrunc || (opcode == LLVMZExt && end <= bits_of(retry, LLVMTypeOf(LLVMGetOperand(value, 0)))) ||
        (opcode == LLVMAnd && has_constant && (amount & field) == field))
        return trace_operand(retry, value, 0, first, steps);
    if (has_constant && ((opcode == LLVMAnd && !(amount & field)) || (opcode == LLVMShl && amount >= end)))
        return (struct origin){0};
    if (has_constant && opcode == LLVMShl && amount <= first)
        return trace_operand(retry, value, 0, first - amount, steps);
    if (has_constant && opcode == LLVMLShr && amount <= width - end)
        return trace_operand(retry, value, 0, first + amount, steps);
    if (opcode != LLVMOr)
        return origin;
    struct origin a = trace_operand(retry, value, 0, first, steps / 2 + 1);
    struct origin b = trace_operand(retry, value, 1, first, steps / 2 + 1);
    return !a.value ? b : !b.value ? a : origin;
}

/* A select on the exchange's success is followed as if it has failed. */
static struct origin trace(const struct retry *retry, struct origin origin, unsigned steps)
{
    LLVMValueRef value = origin.value;
    if (!steps || !LLVMIsAInstruction(value))
        return origin;
    if (is_member(retry, value, 0))
        return (struct origin){retry->exchange, origin.first_bit};
    if (LLVMIsABitCastInst(value) || LLVMIsAFreezeInst(value))
        return trace_operand(retry, value, 0, origin.first_bit, steps);
    if (LLVMIsASelectInst(value) && is_member(retry, LLVMGetOperand(value, 0), 1))
        return trace_operand(retry, value, 2, origin.first_bit, steps);
    int64_t index;
    if ((LLVMIsAExtractElementInst(value) || LLVMIsAInsertElementInst(value)) &&
        scl_inspect_constant(LLVMGetOperand(value, (unsigned)LLVMGetNumOperands(value) - 1), &index)) {
        uint64_t bits = bits_of(retry, LLVMGetElementType(LLVMTypeOf(LLVMGetOperand(value, 0))));
        uint64_t start = (uint64_t)index * bits, end = origin.first_bit + retry->bits;
        if (LLVMIsAExtractElementInst(value))
            return trace_operand(retry, value, 0, start + origin.first_bit, steps);
        if (end <= start || origin.first_bit >= start + bits)
            return trace_operand(retry, value, 0, origin.first_bit, steps);
        if (origin.first_bit >= start && end <= start + bits)
            return trace_operand(retry, value, 1, origin.first_bit - start, steps);
    }
    bool is_word = scl_inspect_is(value, LLVMIntegerTypeKind) && LLVMGetIntTypeWidth(LLVMTypeOf(value)) <= 64;
    return is_word ? trace_integer(retry, origin, steps) : origin;
}

static bool come_from(const struct retry *retry, LLVMValueRef value, struct origin expected)
{
    struct origin found = trace(retry, (struct origin){value, 0}, MOST_STEPS);
    return found.value == expected.value && found.first_bit == expected.first_bit;
}

static bool compares_with_expected(const struct retry *retry, LLVMValueRef test, struct origin expected)
{
    const struct origin seen = {retry->exchange, 0};
    LLVMValueRef a = LLVMGetOperand(test, 0), b = LLVMGetOperand(test, 1);
    return LLVMTypeOf(a) == scl_inspect_accessed_type(retry->exchange) &&
           ((come_from(retry, a, seen) && come_from(retry, b, expected)) ||
            (come_from(retry, b, seen) && come_from(retry, a, expected)));
}

/* Whether the exchange's success makes an integer nonzero, or with `is_set` false, zero. */
static bool success_makes(const struct retry *retry, struct origin expected, LLVMValueRef value, bool is_set,
                          unsigned steps)
{
    if (is_member(retry, value, 1))
        return is_set;
    LLVMOpcode opcode = steps ? scl_inspect_opcode(value) : LLVMPHI;
    if (opcode == LLVMZExt)
        return success_makes(retry, expected, LLVMGetOperand(value, 0), is_set, steps - 1);
    bool is_bool = LLVMTypeOf(value) == LLVMInt1TypeInContext(retry->unit->context);
    if (is_bool && opcode == LLVMXor && LLVMGetOperand(value, 1) == LLVMConstAllOnes(LLVMTypeOf(value)))
        return success_makes(retry, expected, LLVMGetOperand(value, 0), !is_set, steps - 1);
    if (is_bool && opcode == LLVMSelect &&
        LLVMGetOperand(value, is_set ? 1 : 2) == LLVMConstInt(LLVMTypeOf(value), is_set, false))
        return success_makes(retry, expected, LLVMGetOperand(value, 0), is_set, steps / 2) ||
               success_makes(retry, expected, LLVMGetOperand(value, is_set ? 2 : 1), is_set, steps / 2);
    LLVMIntPredicate predicate = opcode == LLVMICmp ? LLVMGetICmpPredicate(value) : LLVMIntULT;
    if (predicate != LLVMIntEQ && predicate != LLVMIntNE)
        return false;
    bool wants_equal = is_set == (predicate == LLVMIntEQ);
    if (compares_with_expected(retry, value, expected))
        return wants_equal;
    return LLVMIsNull(LLVMGetOperand(value, 1)) &&
           success_makes(retry, expected, LLVMGetOperand(value, 0), !wants_equal, steps - 1);
}

static LLVMValueRef plain_address(LLVMValueRef access)
{
    LLVMValueRef address = scl_inspect_address(access);
    while (LLVMIsAAddrSpaceCastInst(address))
        address = LLVMGetOperand(address, 0);
    return address;
}

/* Whether a value is the same on every trip, although nothing has hoisted it yet. */
static bool is_fixed(const struct scl_cfg *cfg, LLVMValueRef value, unsigned header, unsigned steps)
{
    if (scl_cfg_is_invariant(cfg, value, header))
        return true;
    if (!steps || !(LLVMIsACastInst(value) || LLVMIsAGetElementPtrInst(value) || LLVMIsABinaryOperator(value)))
        return false;
    for (unsigned i = 0; i < (unsigned)LLVMGetNumOperands(value); i++)
        if (!is_fixed(cfg, LLVMGetOperand(value, i), header, steps - 1))
            return false;
    return true;
}

/* Whether the next trip expects what is in memory, unless somebody changes that meanwhile. */
static bool expects_what_it_saw(const struct retry *retry, const struct scl_cfg *cfg, unsigned header,
                                struct origin expected)
{
    LLVMValueRef address = plain_address(retry->exchange);
    if (!expected.value || !is_fixed(cfg, address, header, MOST_STEPS / 2))
        return false;
    if (LLVMIsAPHINode(expected.value) && LLVMGetInstructionParent(expected.value) == cfg->blocks[header].ref) {
        expected.value = scl_inspect_incoming(expected.value, cfg->blocks[cfg->blocks[header].end - 1].ref);
        expected = trace(retry, expected, MOST_STEPS);
    }
    bool is_reloaded = expected.value && LLVMIsALoadInst(expected.value) && plain_address(expected.value) == address &&
                       !scl_cfg_is_invariant(cfg, expected.value, header);
    return expected.first_bit == 0 && (is_reloaded || expected.value == retry->exchange);
}

bool scl_waiting_only_retries(struct scl_unit *unit, const struct scl_cfg *cfg, unsigned header)
{
    const struct scl_block *blocks = cfg->blocks;
    struct retry retry = {.unit = unit};
    for (unsigned b = header; b < blocks[header].end; b++)
        SCL_EACH_IN_BLOCK (instruction, blocks[b].ref) {
            if (!scl_ir_writes_memory(instruction) || LLVMIsALoadInst(instruction) || LLVMIsAFenceInst(instruction))
                continue;
            if (retry.exchange || !LLVMIsAAtomicCmpXchgInst(instruction))
                return false;
            retry.exchange = instruction;
        }
    if (!retry.exchange)
        return false;
    retry.bits = bits_of(&retry, scl_inspect_accessed_type(retry.exchange));
    struct origin expected = trace(&retry, (struct origin){LLVMGetOperand(retry.exchange, 1), 0}, MOST_STEPS);
    if (!expects_what_it_saw(&retry, cfg, header, expected))
        return false;
    /* These blocks run on every trip that goes round again. */
    for (unsigned b = blocks[header].end - 1; b >= header; b = blocks[b].parent)
        for (unsigned i = 0; blocks[b].successor_count == 2 && i < 2; i++)
            if (blocks[b].successors[i] >= blocks[header].end &&
                success_makes(&retry, expected, LLVMGetCondition(LLVMGetBasicBlockTerminator(blocks[b].ref)), i == 0,
                              MOST_STEPS))
                return true;
    return false;
}
