/* Keeps records packed as they lie in memory, wherever that saves shuffles. See packs.h.
 *
 *     %x = fmul (field %a, 0), %s                      %r = fmul %a, (each lane of %s four times)
 *     ...                                        =>
 *     %r = records %x, %y, %z, %w
 *
 * Requires: the code is widened, and its values are in registers.   Ensures: no mark of a transposition is left.
 */
#include "compiler/vector/widen/packs.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"
#include "compiler/vector/vector.h"

#include <math.h>

struct packer {
    struct scl_unit *unit;
    const struct scl_costs *costs;
    struct scl_packs packs;
    struct scl_cfg cfg;
};

/* How a tuple that is no pack becomes packed. */
enum leaf { LEAF_SCALAR, LEAF_UNIFORM, LEAF_SHARED, LEAF_RESPACED, LEAF_TRANSPOSED };

static LLVMValueRef any_member(struct scl_tuple tuple)
{
    unsigned i = 0;
    while (!tuple.fields[i])
        i++;
    return tuple.fields[i];
}

static enum leaf classify(struct scl_tuple tuple)
{
    LLVMValueRef first = any_member(tuple);
    if (!scl_inspect_is(first, LLVMVectorTypeKind))
        return LEAF_SCALAR;
    bool is_uniform = true, is_shared = true;
    for (unsigned i = 0; i < tuple.count; i++) {
        is_uniform &= !tuple.fields[i] || scl_pack_scalar_of(tuple.fields[i]);
        is_shared &= !tuple.fields[i] || tuple.fields[i] == first;
    }
    return is_uniform                                              ? LEAF_UNIFORM
           : is_shared                                             ? LEAF_SHARED
           : scl_tuple_records(scl_tuple_without_constants(tuple)) ? LEAF_RESPACED
                                                                   : LEAF_TRANSPOSED;
}

/* How often a block runs. The widener's slow ways seldom do. */
static double weight_of(const struct packer *packer, LLVMBasicBlockRef block)
{
    enum { MOST_DEPTH = 8, RARITY = 16 };
    unsigned index = scl_cfg_index(&packer->cfg, block);
    double weight = pow(packer->costs->nested_trips,
                        index < packer->cfg.count ? fmin(packer->cfg.blocks[index].loop_depth, MOST_DEPTH) : 0);
    return scl_inspect_is_rare(packer->unit, block) ? weight / RARITY : weight;
}

static LLVMBasicBlockRef block_of_operand(const struct scl_pack *pack, unsigned position)
{
    return LLVMIsAPHINode(pack->first) ? LLVMGetIncomingBlock(pack->first, position)
                                       : LLVMGetInstructionParent(pack->first);
}

/* 1 for a mask, and 0 for reals. */
static unsigned integer_bits(LLVMValueRef vector)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(vector));
    return LLVMGetTypeKind(element) == LLVMIntegerTypeKind ? LLVMGetIntTypeWidth(element) : 0;
}

static bool is_narrow(LLVMValueRef vector)
{
    return integer_bits(vector) == 8 || integer_bits(vector) == 16;
}

/* In shuffles. Masks must be made into vectors for it. Narrow fields take shifts instead, if they fill a word. */
static double transposition(struct scl_tuple tuple)
{
    static const double shuffles[SCL_PACK_FIELDS + 1] = {[2] = 2, [3] = 6, [4] = 8};
    LLVMValueRef field = any_member(tuple);
    if (is_narrow(field))
        return tuple.count == 3 ? 2 * shuffles[3] : 1.25 * tuple.count;
    return shuffles[tuple.count] * (integer_bits(field) == 1 ? 3 : 1);
}

/* Between narrow and wide fields, packed records must change registers, while words need only shifts. */
static bool changes_width(LLVMValueRef operation)
{
    return LLVMIsACastInst(operation) && is_narrow(operation) != is_narrow(LLVMGetOperand(operation, 0)) &&
           integer_bits(LLVMGetOperand(operation, 0)) != 1;
}

static double leaf_cost(struct scl_tuple tuple)
{
    switch (classify(tuple)) {
    case LEAF_SCALAR:
        return 0;
    case LEAF_UNIFORM:
        return LLVMIsAConstant(any_member(scl_tuple_without_constants(tuple))) ? 0 : 0.5;
    case LEAF_SHARED:
    case LEAF_RESPACED:
        return tuple.count;
    default:
        return transposition(tuple);
    }
}

static bool takes(const struct scl_pack *user, const struct scl_pack *pack, LLVMUseRef use)
{
    if (!user || !user->is_chosen || user->kind == SCL_PACK_SOURCE)
        return false;
    for (unsigned i = 0; i < user->operand_count; i++) {
        bool is_there = user->kind == SCL_PACK_SINK ||
                        (LLVMIsAPHINode(user->first) ? block_of_operand(user, i) == scl_inspect_block_of_use(use)
                                                     : i == scl_ir_operand_number(use));
        if (is_there)
            return user->operands[i] == pack ||
                   (pack->kind == SCL_PACK_SOURCE && classify(scl_pack_operands(user, i)) == LEAF_RESPACED);
    }
    return false;
}

/* The fields that something needs as vectors of their own. */
static unsigned count_unpacked(const struct packer *packer, const struct scl_pack *pack)
{
    unsigned count = 0;
    for (unsigned i = 0; i < pack->tuple.count; i++) {
        LLVMUseRef use = pack->tuple.fields[i] ? LLVMGetFirstUse(pack->tuple.fields[i]) : NULL;
        while (use && takes(scl_map_get(&packer->packs.of_instruction, LLVMGetUser(use)), pack, use))
            use = LLVMGetNextUse(use);
        count += use != NULL;
    }
    return count;
}

/* The shuffles that a chosen pack takes, and its operations on fields that do not matter. */
static double cost_of(const struct packer *packer, const struct scl_pack *pack)
{
    if (!pack->is_chosen)
        return 0;
    double here = 0, elsewhere = 0;
    unsigned unpacked = pack->kind == SCL_PACK_SINK ? 0 : count_unpacked(packer, pack);
    if (unpacked)
        here += transposition(pack->tuple) * (1 + (double)unpacked / pack->tuple.count) / 2;
    bool computes =
        pack->kind == SCL_PACK_OPERATION && !LLVMIsAPHINode(pack->first) && !LLVMIsABitCastInst(pack->first);
    if (computes && is_narrow(pack->first)) {
        /* Several fields now share a register. */
        here -= changes_width(pack->first)
                    ? 0
                    : scl_tuple_members(pack->tuple) - ceil(pack->tuple.count * integer_bits(pack->first) / 32.0);
    } else if (computes) {
        bool is_slow = scl_inspect_opcode(pack->first) == LLVMFDiv || scl_inspect_call(pack->first, "llvm.sqrt.");
        here += (pack->tuple.count - scl_tuple_members(pack->tuple)) *
                (is_slow ? packer->costs->slow_operation : packer->costs->operation) / packer->costs->shuffle;
    }
    if (pack->kind == SCL_PACK_OPERATION && changes_width(pack->first))
        here += 1.5 * pack->tuple.count;
    for (unsigned i = 0; i < pack->operand_count; i++)
        if (!pack->operands[i] || !pack->operands[i]->is_chosen)
            elsewhere += leaf_cost(scl_pack_operands(pack, i)) * weight_of(packer, block_of_operand(pack, i));
    return elsewhere + here * weight_of(packer, LLVMGetInstructionParent(pack->first));
}

static double total_cost(const struct packer *packer, const struct scl_pack *list)
{
    double cost = 0;
    for (; list; list = list->next)
        cost += cost_of(packer, list);
    return cost;
}

/* Of all that choosing a pack or not can change. */
static double nearby_cost(const struct packer *packer, const struct scl_pack *list, const struct scl_pack *pack)
{
    double cost = 0;
    for (const struct scl_pack *other = list; other; other = other->next) {
        bool is_near = other == pack;
        for (unsigned i = 0; i < SCL_PACK_OPERANDS; i++)
            is_near |= other->operands[i] == pack || pack->operands[i] == other;
        cost += is_near ? cost_of(packer, other) : 0;
    }
    return cost;
}

static void choose_all(struct scl_pack *list, bool is_chosen)
{
    for (; list; list = list->next)
        list->is_chosen = is_chosen || list->kind != SCL_PACK_OPERATION;
}

/* Starts with every pack, and drops each that saves nothing. */
static void choose(const struct packer *packer, struct scl_pack *list)
{
    choose_all(list, false);
    double unpacked_cost = total_cost(packer, list);
    choose_all(list, true);
    enum { MOST_ROUNDS = 24 };
    bool has_dropped = true;
    for (unsigned round = 0; has_dropped && round < MOST_ROUNDS; round++) {
        has_dropped = false;
        for (struct scl_pack *pack = list; pack; pack = pack->next) {
            if (pack->kind != SCL_PACK_OPERATION || !pack->is_chosen)
                continue;
            double with = nearby_cost(packer, list, pack);
            pack->is_chosen = false;
            pack->is_chosen = with < nearby_cost(packer, list, pack);
            has_dropped |= !pack->is_chosen;
        }
    }
    if (total_cost(packer, list) >= unpacked_cost)
        choose_all(list, false);
}

/* Makes records of `count` fields from those of `source`, which start `pitch` apart. Fields from `most` on repeat the
 * first. */
static LLVMValueRef spread(struct scl_unit *unit, LLVMValueRef source, unsigned lanes, unsigned count, unsigned pitch,
                           unsigned most)
{
    LLVMValueRef picks[SCL_PACK_FIELDS * SCL_MAX_LANES];
    for (unsigned i = 0; i < count * lanes; i++)
        picks[i] = scl_emit_i32(unit, i / count * pitch + (i % count < most ? i % count : 0));
    return LLVMBuildShuffleVector(unit->builder, source, LLVMGetPoison(LLVMTypeOf(source)),
                                  LLVMConstVector(picks, count * lanes), "");
}

/* Puts in the tuple's constants. With `clears`, the fields that do not matter become zeros, since arithmetic on what
 * they held might be slow. */
static LLVMValueRef fill_in(struct scl_unit *unit, LLVMValueRef packed, struct scl_tuple tuple, bool clears)
{
    LLVMValueRef picks[SCL_PACK_FIELDS * SCL_MAX_LANES], constants[SCL_PACK_FIELDS * SCL_MAX_LANES];
    unsigned length = LLVMGetVectorSize(LLVMTypeOf(packed));
    bool is_needed = false;
    for (unsigned i = 0; i < length; i++) {
        LLVMValueRef field = tuple.fields[i % tuple.count];
        bool is_constant = field ? LLVMIsAConstant(field) && !LLVMIsUndef(field) : clears;
        constants[i] = field && is_constant ? LLVMGetAggregateElement(field, i / tuple.count)
                                            : LLVMConstNull(LLVMGetElementType(LLVMTypeOf(packed)));
        picks[i] = scl_emit_i32(unit, is_constant ? length + i : i);
        is_needed |= is_constant;
    }
    return is_needed ? LLVMBuildShuffleVector(unit->builder, packed, LLVMConstVector(constants, length),
                                              LLVMConstVector(picks, length), "")
                     : packed;
}

static LLVMValueRef emit_leaf(struct scl_unit *unit, struct scl_tuple tuple)
{
    LLVMValueRef first = any_member(tuple);
    enum leaf leaf = classify(tuple);
    if (leaf == LEAF_SCALAR)
        return first;
    unsigned lanes = LLVMGetVectorSize(LLVMTypeOf(first));
    if (leaf == LEAF_SHARED)
        return spread(unit, first, lanes, tuple.count, 1, 1);
    if (leaf == LEAF_RESPACED) {
        LLVMValueRef records = scl_tuple_records(scl_tuple_without_constants(tuple));
        unsigned pitch = LLVMGetVectorSize(LLVMTypeOf(records)) / lanes;
        return fill_in(unit, spread(unit, records, lanes, tuple.count, pitch, pitch), tuple, true);
    }
    for (unsigned i = 0; i < tuple.count; i++)
        tuple.fields[i] = tuple.fields[i] ? tuple.fields[i] : first;
    if (leaf == LEAF_TRANSPOSED)
        return scl_transpose_mark_records(unit, tuple.fields, tuple.count);
    LLVMValueRef record = LLVMGetPoison(LLVMVectorType(LLVMGetElementType(LLVMTypeOf(first)), tuple.count));
    for (unsigned i = 0; i < tuple.count; i++)
        record = LLVMBuildInsertElement(unit->builder, record, scl_pack_scalar_of(tuple.fields[i]),
                                        scl_emit_i64(unit, i), "");
    return spread(unit, record, lanes, tuple.count, 0, tuple.count);
}

static LLVMValueRef emit_operand(struct scl_unit *unit, const struct scl_pack *pack, unsigned position)
{
    struct scl_tuple tuple = scl_pack_operands(pack, position);
    const struct scl_pack *operand = pack->operands[position];
    if (!operand || !operand->is_chosen)
        return emit_leaf(unit, tuple);
    bool is_real = LLVMGetTypeKind(LLVMGetElementType(LLVMTypeOf(pack->first))) != LLVMIntegerTypeKind;
    bool is_raw =
        operand->kind == SCL_PACK_SOURCE || LLVMIsAPHINode(operand->first) || LLVMIsABitCastInst(operand->first);
    return fill_in(unit, operand->packed, tuple,
                   is_real && is_raw && !LLVMIsAPHINode(pack->first) && !LLVMIsACastInst(pack->first));
}

static LLVMTypeRef packed_type(const struct scl_pack *pack)
{
    LLVMTypeRef type = LLVMTypeOf(pack->first);
    return LLVMVectorType(LLVMGetElementType(type), LLVMGetVectorSize(type) * pack->tuple.count);
}

static LLVMValueRef emit_operation(struct scl_unit *unit, const struct scl_pack *pack, LLVMValueRef *operands)
{
    LLVMBuilderRef builder = unit->builder;
    LLVMOpcode opcode = scl_inspect_opcode(pack->first);
    switch (opcode) {
    case LLVMCall:
        return scl_emit_intrinsic(unit, LLVMGetIntrinsicID(scl_inspect_callee(pack->first)), packed_type(pack),
                                  operands, pack->operand_count);
    case LLVMSelect:
        return LLVMBuildSelect(builder, operands[0], operands[1], operands[2], "");
    case LLVMICmp:
        return LLVMBuildICmp(builder, LLVMGetICmpPredicate(pack->first), operands[0], operands[1], "");
    case LLVMFCmp:
        return LLVMBuildFCmp(builder, LLVMGetFCmpPredicate(pack->first), operands[0], operands[1], "");
    case LLVMFNeg:
        return LLVMBuildFNeg(builder, operands[0], "");
    case LLVMFreeze:
        return LLVMBuildFreeze(builder, operands[0], "");
    default:
        return LLVMIsACastInst(pack->first) ? LLVMBuildCast(builder, opcode, operands[0], packed_type(pack), "")
                                            : LLVMBuildBinOp(builder, opcode, operands[0], operands[1], "");
    }
}

static LLVMValueRef after(const struct scl_pack *pack)
{
    LLVMValueRef next = LLVMGetNextInstruction(pack->last);
    while (LLVMIsAPHINode(next))
        next = LLVMGetNextInstruction(next);
    return next;
}

/* Emits a pack after its operands, and a phi without them. */
static void emit(struct scl_unit *unit, struct scl_pack *pack)
{
    if (!pack || !pack->is_chosen || pack->packed)
        return;
    if (LLVMIsAPHINode(pack->first)) {
        LLVMPositionBuilderBefore(unit->builder, pack->first);
        pack->packed = LLVMBuildPhi(unit->builder, packed_type(pack), "");
        return;
    }
    LLVMValueRef operands[SCL_PACK_OPERANDS] = {0};
    for (unsigned i = 0; i < pack->operand_count; i++)
        emit(unit, pack->operands[i]);
    LLVMPositionBuilderBefore(unit->builder, after(pack));
    for (unsigned i = 0; i < pack->operand_count; i++)
        operands[i] = emit_operand(unit, pack, i);
    pack->packed = pack->kind == SCL_PACK_SINK ? operands[0] : emit_operation(unit, pack, operands);
}

static void connect_phi(struct scl_unit *unit, const struct scl_pack *pack)
{
    for (unsigned i = 0; i < pack->operand_count; i++) {
        LLVMBasicBlockRef from = block_of_operand(pack, i);
        LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(from));
        /* Two edges from one block must bring the very same value. */
        LLVMValueRef value = NULL;
        for (unsigned j = 0; j < i; j++)
            value = block_of_operand(pack, j) == from ? LLVMGetIncomingValue(pack->packed, j) : value;
        value = value ? value : emit_operand(unit, pack, i);
        LLVMAddIncoming(pack->packed, &value, &from, 1);
    }
}

/* A user that stands before the pack's last instruction keeps the old field. */
static bool can_see(const struct packer *packer, LLVMValueRef user, const struct scl_pack *pack)
{
    if (LLVMIsAPHINode(user) || LLVMIsAPHINode(pack->last) ||
        LLVMGetInstructionParent(user) != LLVMGetInstructionParent(pack->last))
        return true;
    while (!scl_map_get(&packer->packs.places, user))
        user = LLVMGetNextInstruction(user);
    return *(unsigned *)scl_map_get(&packer->packs.places, user) >
           *(unsigned *)scl_map_get(&packer->packs.places, pack->last);
}

static void unpack(const struct packer *packer, const struct scl_pack *pack)
{
    struct scl_unit *unit = packer->unit;
    bool follows = LLVMIsAInstruction(pack->packed) && !LLVMIsAPHINode(pack->packed);
    LLVMPositionBuilderBefore(unit->builder, follows ? LLVMGetNextInstruction(pack->packed) : after(pack));
    for (unsigned i = 0; i < pack->tuple.count; i++) {
        LLVMValueRef old = pack->tuple.fields[i];
        if (!old)
            continue;
        LLVMValueRef field = scl_transpose_mark_field(unit, pack->packed, pack->tuple.count, i);
        struct scl_values users = scl_inspect_users(unit, old);
        for (unsigned u = 0; u < users.count; u++)
            for (unsigned j = 0; j < (unsigned)LLVMGetNumOperands(users.items[u]); j++)
                if (LLVMGetOperand(users.items[u], j) == old && can_see(packer, users.items[u], pack))
                    LLVMSetOperand(users.items[u], j, field);
    }
}

static void keep_packed(struct packer *packer, struct scl_pack *list)
{
    choose(packer, list);
    for (struct scl_pack *pack = list; pack; pack = pack->next)
        emit(packer->unit, pack);
    for (struct scl_pack *pack = list; pack; pack = pack->next)
        if (pack->is_chosen && LLVMIsAPHINode(pack->first))
            connect_phi(packer->unit, pack);
    for (struct scl_pack *pack = list; pack; pack = pack->next) {
        if (pack->kind == SCL_PACK_SINK)
            LLVMReplaceAllUsesWith(pack->first, pack->packed);
        else if (pack->kind == SCL_PACK_OPERATION && pack->is_chosen)
            unpack(packer, pack);
    }
    for (struct scl_pack *pack = list; pack; pack = pack->next) {
        pack->is_settled = true;
        pack->is_chosen = false;
    }
}

bool scl_vector_keep_packed(struct scl_lowering *lowering)
{
    struct scl_unit *unit = lowering->unit;
    if (!scl_inspect_calls(unit, SCL_FIELD_MARK).count && !scl_inspect_calls(unit, SCL_RECORDS_MARK).count)
        return true;
    scl_ir_run_passes(unit->module, "function(lower-switch,loop-simplify)", lowering->machine);
    SCL_EACH_FUNCTION (function, unit->module) {
        struct scl_values marks[2] = {0};
        SCL_EACH_INSTRUCTION (instruction, function)
            if (scl_inspect_call(instruction, SCL_RECORDS_MARK) || scl_inspect_call(instruction, SCL_FIELD_MARK))
                scl_values_add(unit, &marks[scl_inspect_call(instruction, SCL_FIELD_MARK) != NULL], instruction);
        if (!marks[0].count && !marks[1].count)
            continue;
        struct packer packer = {unit, lowering->target.costs, scl_packs_begin(unit, function),
                                scl_cfg_build(unit, function)};
        for (unsigned kind = 0; kind < 2; kind++)
            for (unsigned i = 0; i < marks[kind].count; i++)
                keep_packed(&packer, scl_packs_grow(&packer.packs, marks[kind].items[i]));
    }
    scl_ir_run_passes(unit->module, "function(adce)", lowering->machine);
    scl_transpose_lower_marks(lowering);
    scl_ir_run_passes(unit->module, "function(early-cse,adce)", lowering->machine);
    return true;
}
