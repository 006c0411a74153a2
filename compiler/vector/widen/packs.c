/* Finds packs, from the marked transpositions outwards through operands and users. */
#include "compiler/vector/widen/packs.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/emit.h"

/* These bound the time that one search takes. */
enum { MOST_PACKS = 400, MOST_USES = 24 };

struct search {
    struct scl_packs *packs;
    struct scl_pack *first, **end;
    unsigned count;
};

struct scl_packs scl_packs_begin(struct scl_unit *unit, LLVMValueRef function)
{
    struct scl_packs packs = {.unit = unit};
    unsigned count = 0;
    SCL_EACH_INSTRUCTION (instruction, function) {
        unsigned *place = SCL_NEW(unit, unsigned, 1);
        *place = count++;
        scl_map_set(unit, &packs.places, instruction, place);
    }
    return packs;
}

LLVMValueRef scl_pack_scalar_of(LLVMValueRef vector)
{
    if (LLVMIsAConstant(vector)) {
        LLVMValueRef first = LLVMGetAggregateElement(vector, 0);
        for (unsigned i = 1; first && i < LLVMGetVectorSize(LLVMTypeOf(vector)); i++)
            first = LLVMGetAggregateElement(vector, i) == first ? first : NULL;
        return first;
    }
    LLVMValueRef insertion =
        LLVMIsAShuffleVectorInst(vector) ? LLVMIsAInsertElementInst(LLVMGetOperand(vector, 0)) : NULL;
    for (unsigned i = 0; insertion && i < LLVMGetNumMaskElements(vector); i++)
        insertion = LLVMGetMaskValue(vector, i) == 0 ? insertion : NULL;
    return insertion && LLVMIsNull(LLVMGetOperand(insertion, 2)) ? LLVMGetOperand(insertion, 1) : NULL;
}

static unsigned count_operands(LLVMValueRef instruction)
{
    return LLVMIsACallInst(instruction) ? LLVMGetNumArgOperands(instruction)
                                        : (unsigned)LLVMGetNumOperands(instruction);
}

struct scl_tuple scl_pack_operands(const struct scl_pack *pack, unsigned position)
{
    struct scl_tuple tuple = {.count = pack->tuple.count};
    for (unsigned i = 0; i < tuple.count; i++) {
        LLVMValueRef member = pack->tuple.fields[i], operand = NULL;
        if (pack->kind == SCL_PACK_SINK)
            operand = LLVMGetOperand(pack->first, i);
        else if (member)
            operand = LLVMIsAPHINode(member) ? scl_inspect_incoming(member, LLVMGetIncomingBlock(pack->first, position))
                                             : LLVMGetOperand(member, position);
        tuple.fields[i] = operand;
    }
    return tuple;
}

struct scl_tuple scl_tuple_without_constants(struct scl_tuple tuple)
{
    struct scl_tuple rest = {.count = tuple.count};
    bool has_others = false;
    for (unsigned i = 0; i < tuple.count; i++)
        if (tuple.fields[i] && !LLVMIsAConstant(tuple.fields[i])) {
            rest.fields[i] = tuple.fields[i];
            has_others = true;
        }
    return has_others ? rest : tuple;
}

static unsigned field_of(LLVMValueRef mark)
{
    return (unsigned)LLVMConstIntGetZExtValue(LLVMGetOperand(mark, 1));
}

static unsigned count_fields(LLVMValueRef mark)
{
    return LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(mark, 0))) / LLVMGetVectorSize(LLVMTypeOf(mark));
}

LLVMValueRef scl_tuple_records(struct scl_tuple tuple)
{
    LLVMValueRef records = NULL;
    for (unsigned i = 0; i < tuple.count; i++) {
        LLVMValueRef mark = tuple.fields[i];
        if (!mark)
            continue;
        if (!scl_inspect_call(mark, SCL_FIELD_MARK) || field_of(mark) != i ||
            (records && LLVMGetOperand(mark, 0) != records))
            return NULL;
        records = LLVMGetOperand(mark, 0);
    }
    return records;
}

static struct scl_pack *add(struct search *search, struct scl_pack contents)
{
    struct scl_packs *packs = search->packs;
    struct scl_pack *pack = SCL_NEW(packs->unit, struct scl_pack, 1);
    *pack = contents;
    for (unsigned i = 0; i < pack->tuple.count; i++)
        if (pack->tuple.fields[i])
            scl_map_set(packs->unit, &packs->of_instruction, pack->tuple.fields[i], pack);
    *search->end = pack;
    search->end = &pack->next;
    search->count++;
    return pack;
}

static struct scl_pack *add_source(struct search *search, LLVMValueRef mark)
{
    struct scl_pack source = {
        SCL_PACK_SOURCE, {.count = count_fields(mark)}, .first = mark, .packed = LLVMGetOperand(mark, 0)};
    source.tuple.fields[field_of(mark)] = mark;
    SCL_EACH_USE (use, source.packed) {
        LLVMValueRef other = LLVMGetUser(use);
        if (scl_inspect_call(other, SCL_FIELD_MARK) &&
            LLVMGetInstructionParent(other) == LLVMGetInstructionParent(mark) &&
            !source.tuple.fields[field_of(other)] && !scl_map_get(&search->packs->of_instruction, other))
            source.tuple.fields[field_of(other)] = other;
    }
    return add(search, source);
}

static void add_sink(struct search *search, LLVMValueRef mark)
{
    struct scl_tuple tuple = {{mark}, LLVMGetNumArgOperands(mark)};
    add(search, (struct scl_pack){SCL_PACK_SINK, tuple, mark, mark, .operand_count = 1});
}

static bool has_plain_elements(LLVMValueRef value)
{
    if (!scl_inspect_is(value, LLVMVectorTypeKind))
        return false;
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(value));
    if (LLVMGetTypeKind(element) != LLVMIntegerTypeKind)
        return LLVMGetTypeKind(element) == LLVMFloatTypeKind || LLVMGetTypeKind(element) == LLVMDoubleTypeKind;
    unsigned bits = LLVMGetIntTypeWidth(element);
    return bits == 1 || bits == 8 || bits == 16 || bits == 32 || bits == 64;
}

/* An integer division could trap on a field that does not matter. */
static bool is_elementwise(LLVMValueRef value)
{
    if (!LLVMIsAInstruction(value) || !has_plain_elements(value) || count_operands(value) > SCL_PACK_OPERANDS)
        return false;
    if (LLVMIsACastInst(value))
        return has_plain_elements(LLVMGetOperand(value, 0)) &&
               LLVMGetVectorSize(LLVMTypeOf(LLVMGetOperand(value, 0))) == LLVMGetVectorSize(LLVMTypeOf(value));
    if (LLVMIsACallInst(value)) {
        unsigned id = scl_inspect_callee(value) ? LLVMGetIntrinsicID(scl_inspect_callee(value)) : 0;
        return id && scl_ir_is_elementwise(id);
    }
    return (LLVMIsABinaryOperator(value) && !scl_inspect_is_division(value)) || LLVMIsAUnaryOperator(value) ||
           (LLVMIsACmpInst(value) && has_plain_elements(LLVMGetOperand(value, 0))) || LLVMIsASelectInst(value) ||
           LLVMIsAPHINode(value) || LLVMIsAFreezeInst(value);
}

static bool is_alike(LLVMValueRef a, LLVMValueRef b)
{
    if (scl_inspect_opcode(a) != scl_inspect_opcode(b) || LLVMTypeOf(a) != LLVMTypeOf(b) ||
        LLVMGetInstructionParent(a) != LLVMGetInstructionParent(b) || scl_inspect_callee(a) != scl_inspect_callee(b) ||
        (LLVMIsAICmpInst(a) && LLVMGetICmpPredicate(a) != LLVMGetICmpPredicate(b)) ||
        (LLVMIsAFCmpInst(a) && LLVMGetFCmpPredicate(a) != LLVMGetFCmpPredicate(b)))
        return false;
    for (unsigned i = 0; i < count_operands(a); i++) {
        LLVMValueRef left = LLVMGetOperand(a, i), right = LLVMGetOperand(b, i);
        if (LLVMTypeOf(left) != LLVMTypeOf(right) || left == b || right == a ||
            (left != right && !scl_inspect_is(left, LLVMVectorTypeKind)))
            return false;
    }
    return true;
}

static bool is_new(const struct scl_packs *packs, LLVMValueRef value)
{
    return !scl_map_get(&packs->of_instruction, value) && scl_map_get(&packs->places, value);
}

static struct scl_pack *add_operation(struct search *search, struct scl_tuple tuple)
{
    const struct scl_map *places = &search->packs->places;
    struct scl_pack pack = {.kind = SCL_PACK_OPERATION, .tuple = tuple};
    for (unsigned i = 0; i < tuple.count; i++) {
        LLVMValueRef member = tuple.fields[i];
        if (!member)
            continue;
        if (!is_new(search->packs, member) || !is_elementwise(member))
            return NULL;
        for (unsigned j = 0; j < i; j++)
            if (tuple.fields[j] && (tuple.fields[j] == member || !is_alike(tuple.fields[j], member)))
                return NULL;
        pack.first = pack.first ? pack.first : member;
        if (!pack.last || *(unsigned *)scl_map_get(places, member) > *(unsigned *)scl_map_get(places, pack.last))
            pack.last = member;
    }
    pack.operand_count = pack.first ? count_operands(pack.first) : 0;
    return scl_tuple_members(tuple) > 1 ? add(search, pack) : NULL;
}

/* The pack that holds the tuple, which is added if need be; or NULL. */
static struct scl_pack *pack_for(struct search *search, struct scl_tuple tuple)
{
    LLVMValueRef first = NULL;
    for (unsigned i = tuple.count; i-- > 0;)
        first = tuple.fields[i] ? tuple.fields[i] : first;
    struct scl_pack *pack = scl_map_get(&search->packs->of_instruction, first);
    if (!pack && search->count < MOST_PACKS)
        pack = scl_tuple_records(tuple) ? add_source(search, first) : add_operation(search, tuple);
    for (unsigned i = 0; pack && i < tuple.count; i++)
        if (tuple.fields[i] && tuple.fields[i] != pack->tuple.fields[i])
            return NULL;
    return pack && pack->kind != SCL_PACK_SINK && pack->tuple.count == tuple.count && !pack->is_settled ? pack : NULL;
}

static void follow_operands(struct search *search, struct scl_pack *pack)
{
    const struct scl_map *places = &search->packs->places;
    for (unsigned i = 0; i < pack->operand_count; i++) {
        struct scl_pack *operand = pack_for(search, scl_tuple_without_constants(scl_pack_operands(pack, i)));
        /* It may have a field that this pack lacks, and that comes later. */
        bool is_late = operand && operand->kind == SCL_PACK_OPERATION && !LLVMIsAPHINode(pack->last) &&
                       LLVMGetInstructionParent(operand->last) == LLVMGetInstructionParent(pack->last) &&
                       *(unsigned *)scl_map_get(places, operand->last) >= *(unsigned *)scl_map_get(places, pack->last);
        pack->operands[i] = is_late ? NULL : operand;
    }
}

/* How well the operands of two alike instructions would go together. */
static unsigned affinity(const struct scl_packs *packs, LLVMValueRef a, LLVMValueRef b)
{
    unsigned score = 1;
    for (unsigned i = 0; i < count_operands(a); i++) {
        LLVMValueRef left = LLVMGetOperand(a, i), right = LLVMGetOperand(b, i);
        const struct scl_pack *pack = scl_map_get(&packs->of_instruction, left);
        bool are_fields = scl_inspect_call(left, SCL_FIELD_MARK) && scl_inspect_call(right, SCL_FIELD_MARK) &&
                          LLVMGetOperand(left, 0) == LLVMGetOperand(right, 0);
        if (left == right || are_fields || (pack && pack == scl_map_get(&packs->of_instruction, right)))
            score += 2;
        else
            score += scl_inspect_opcode(left) == scl_inspect_opcode(right);
    }
    return score;
}

static LLVMValueRef find_twin(const struct scl_packs *packs, LLVMUseRef model, LLVMValueRef operand)
{
    LLVMValueRef user = LLVMGetUser(model), best = NULL;
    unsigned best_score = 0, count = 0;
    for (LLVMUseRef use = LLVMGetFirstUse(operand); use && count++ < MOST_USES; use = LLVMGetNextUse(use)) {
        LLVMValueRef twin = LLVMGetUser(use);
        bool fits = twin != user && is_new(packs, twin) && is_alike(user, twin) &&
                    scl_ir_operand_number(use) == scl_ir_operand_number(model);
        unsigned score = fits ? affinity(packs, user, twin) : 0;
        best = score > best_score ? twin : best;
        best_score = score > best_score ? score : best_score;
    }
    return best;
}

static void follow_users(struct search *search, const struct scl_pack *pack)
{
    unsigned lowest = 0, count = 0;
    while (!pack->tuple.fields[lowest])
        lowest++;
    for (LLVMUseRef use = LLVMGetFirstUse(pack->tuple.fields[lowest]);
         use && count++ < MOST_USES && search->count < MOST_PACKS; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        if (is_new(search->packs, user) && scl_inspect_call(user, SCL_RECORDS_MARK))
            add_sink(search, user);
        if (!is_new(search->packs, user) || !is_elementwise(user))
            continue;
        struct scl_tuple users = {.count = pack->tuple.count};
        users.fields[lowest] = user;
        for (unsigned i = lowest + 1; i < users.count; i++)
            users.fields[i] = pack->tuple.fields[i] ? find_twin(search->packs, use, pack->tuple.fields[i]) : NULL;
        add_operation(search, users);
    }
}

struct scl_pack *scl_packs_grow(struct scl_packs *packs, LLVMValueRef mark)
{
    struct search search = {.packs = packs, .end = &search.first};
    if (!is_new(packs, mark))
        return NULL;
    if (scl_inspect_call(mark, SCL_RECORDS_MARK))
        add_sink(&search, mark);
    else
        add_source(&search, mark);
    /* Operands say which instructions belong together, while users must be guessed. So operands go first. */
    for (struct scl_pack *pack = search.first, *used = pack; used;) {
        for (; pack; pack = pack->next)
            follow_operands(&search, pack);
        struct scl_pack **end = search.end;
        if (used->kind != SCL_PACK_SINK)
            follow_users(&search, used);
        pack = *end;
        used = used->next;
    }
    return search.first;
}

unsigned scl_tuple_members(struct scl_tuple tuple)
{
    unsigned members = 0;
    for (unsigned i = 0; i < tuple.count; i++)
        members += tuple.fields[i] != NULL;
    return members;
}
