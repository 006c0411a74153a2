/* Takes addresses apart. */
#include "compiler/ir/address.h"

#include "compiler/ir/inspect.h"

enum { MAX_DEPTH = 8 };

static bool add_leaf(struct scl_address *address, struct scl_address_term term)
{
    for (unsigned i = 0; i < address->term_count; i++)
        if (address->terms[i].value == term.value && address->terms[i].is_signed == term.is_signed) {
            address->terms[i].scale_bytes += term.scale_bytes;
            return true;
        }
    if (address->term_count == SCL_ADDRESS_TERMS)
        return false;
    address->terms[address->term_count++] = term;
    return true;
}

/* Whether extending the result gives the same as extending the operands. */
static bool is_exact(const struct scl_address *address, struct scl_address_term term)
{
    return LLVMGetIntTypeWidth(LLVMTypeOf(term.value)) >= address->exact_bits ||
           (term.is_signed ? LLVMGetNSW(term.value) : LLVMGetNUW(term.value));
}

static uint64_t extend(LLVMValueRef constant, bool is_signed)
{
    return is_signed ? (uint64_t)LLVMConstIntGetSExtValue(constant) : LLVMConstIntGetZExtValue(constant);
}

/* Returns false if there are too many terms. */
static bool add_term(struct scl_address *address, struct scl_address_term term, unsigned depth)
{
    int64_t constant;
    if (scl_inspect_constant(term.value, &constant)) {
        address->offset_bytes =
            (int64_t)((uint64_t)address->offset_bytes + extend(term.value, term.is_signed) * term.scale_bytes);
        return true;
    }
    LLVMOpcode opcode = depth < MAX_DEPTH ? scl_inspect_opcode(term.value) : LLVMPHI;
    struct scl_address_term left = term, right = term;
    if ((opcode == LLVMSExt && term.is_signed) || opcode == LLVMZExt) {
        left.value = LLVMGetOperand(term.value, 0);
        left.is_signed = opcode == LLVMSExt || LLVMGetNNeg(term.value);
        return add_term(address, left, depth + 1);
    }
    bool is_sum = opcode == LLVMAdd || opcode == LLVMSub, is_product = opcode == LLVMMul || opcode == LLVMShl;
    if (opcode == LLVMOr ? !LLVMGetIsDisjoint(term.value) : !((is_sum || is_product) && is_exact(address, term)))
        return add_leaf(address, term);

    left.value = LLVMGetOperand(term.value, 0);
    right.value = LLVMGetOperand(term.value, 1);
    if (!is_product) {
        right.scale_bytes = opcode == LLVMSub ? -term.scale_bytes : term.scale_bytes;
        return add_term(address, left, depth + 1) && add_term(address, right, depth + 1);
    }
    if (!scl_inspect_constant(right.value, &constant))
        return add_leaf(address, term);
    left.scale_bytes *= opcode == LLVMShl ? UINT64_C(1) << (constant & 63) : extend(right.value, term.is_signed);
    return add_term(address, left, depth + 1);
}

static struct scl_address decompose(struct scl_unit *unit, LLVMValueRef pointer, unsigned exact_bits)
{
    struct scl_address address = {.root = pointer, .exact_bits = exact_bits};
    while (LLVMIsAGetElementPtrInst(address.root)) {
        unsigned count;
        const struct scl_offset_term *steps = scl_inspect_offsets(unit, address.root, &count);
        struct scl_address next = address;
        for (unsigned i = 0; i < count; i++) {
            if (!steps[i].index)
                next.offset_bytes += steps[i].bytes;
            else if (!add_term(&next, (struct scl_address_term){steps[i].index, true, (uint64_t)steps[i].bytes}, 0))
                return address;
        }
        address = next;
        address.root = LLVMGetOperand(address.root, 0);
    }
    return address;
}

struct scl_address scl_address_decompose(struct scl_unit *unit, LLVMValueRef pointer)
{
    return decompose(unit, pointer, 64);
}

struct scl_address scl_address_decompose_wrapping(struct scl_unit *unit, LLVMValueRef pointer)
{
    struct scl_address address = decompose(unit, pointer, 32);
    address.offset_bytes = (int32_t)address.offset_bytes;
    return address;
}

bool scl_address_same_base(const struct scl_address *a, const struct scl_address *b)
{
    if (a->root != b->root || a->term_count != b->term_count)
        return false;
    unsigned matches = 0;
    for (unsigned i = 0; i < a->term_count; i++)
        for (unsigned j = 0; j < b->term_count; j++)
            matches += a->terms[i].value == b->terms[j].value && a->terms[i].is_signed == b->terms[j].is_signed &&
                       a->terms[i].scale_bytes == b->terms[j].scale_bytes;
    return matches == a->term_count;
}

int64_t scl_address_step(struct scl_unit *unit, LLVMValueRef value, LLVMValueRef next)
{
    if (LLVMIsAGetElementPtrInst(next)) {
        struct scl_address address = scl_address_decompose(unit, next);
        return address.root == value && !address.term_count ? address.offset_bytes : 0;
    }
    int64_t step;
    bool counts = scl_inspect_opcode(next) == LLVMAdd && LLVMGetOperand(next, 0) == value &&
                  scl_inspect_constant(LLVMGetOperand(next, 1), &step);
    return counts ? step : 0;
}
