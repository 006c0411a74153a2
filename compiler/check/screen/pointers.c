/* Traces a screen's pointers back to their objects, as offsets.
 *
 *     %q = getelementptr float, ptr %p, i64 %i   =>   %q.offset = add i64 %p.offset, (mul i64 %i, 4)
 *                                                     %q.shadow = getelementptr float, ptr %p.shadow, i64 %i
 */
#include "compiler/check/screen/screener.h"

#include <sys/param.h>

/* All that reaches a pointer through phis and selects. */
struct sources {
    struct scl_map seen;
    struct scl_values objects;
    unsigned private_count;
    bool has_unknown, has_member;
};

static bool is_nothing(LLVMValueRef pointer)
{
    return LLVMIsAConstantPointerNull(pointer) || LLVMIsUndef(pointer) ||
           scl_primitive_is(pointer, SCL_PRIMITIVE_MARK_UNSET);
}

static void find_sources(struct scl_screener *screener, struct sources *sources, LLVMValueRef pointer)
{
    struct scl_unit *unit = screener->checker->unit;
    for (; scl_bounds_source(pointer); pointer = LLVMGetOperand(pointer, 0))
        sources->has_member |= LLVMIsACallInst(pointer) != NULL;
    if (scl_map_get(&sources->seen, pointer))
        return;
    scl_map_set(unit, &sources->seen, pointer, pointer);
    if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer)) {
        for (int i = LLVMIsASelectInst(pointer) != NULL; i < LLVMGetNumOperands(pointer); i++)
            find_sources(screener, sources, LLVMGetOperand(pointer, (unsigned)i));
    } else if (scl_map_get(&screener->numbers, pointer)) {
        scl_values_add(unit, &sources->objects, pointer);
        sources->private_count += LLVMIsAAllocaInst(pointer) != NULL;
    } else {
        sources->has_unknown |= !is_nothing(pointer);
    }
}

static struct scl_screened_pointer *remember(struct scl_screener *screener, LLVMValueRef pointer,
                                             struct scl_screened_pointer traced)
{
    struct scl_screened_pointer *kept = SCL_NEW(screener->checker->unit, struct scl_screened_pointer, 1);
    *kept = traced;
    scl_map_set(screener->checker->unit, &screener->pointers, pointer, kept);
    return kept;
}

/* It may reach no bytes. */
static struct scl_screened_pointer nowhere(const struct scl_screener *screener)
{
    LLVMValueRef zero = LLVMConstNull(screener->checker->word);
    return (struct scl_screened_pointer){.object = zero, .offset = zero, .bytes = zero, .step_bytes = 1};
}

/* A variable that the program did not declare gets no mark, and so starts as set. */
static LLVMValueRef add_shadow(struct scl_instrumenter *checker, LLVMValueRef variable, LLVMValueRef bytes)
{
    LLVMPositionBuilderBefore(checker->builder, variable);
    LLVMValueRef shadow = scl_emit_clone(checker->unit, variable);
    LLVMPositionBuilderBefore(checker->builder, LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(variable)));
    LLVMBuildMemSet(checker->builder, shadow, LLVMConstNull(scl_emit_int_type(checker->unit, 8)), bytes,
                    LLVMGetAlignment(variable));
    return shadow;
}

static LLVMValueRef end_of_entry(const struct scl_instrumenter *checker)
{
    return LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(checker->lowering->item));
}

static struct scl_screened_pointer of_object(struct scl_screener *screener, LLVMValueRef pointer, LLVMValueRef number)
{
    struct scl_instrumenter *checker = screener->checker;
    const struct scl_check_object *object = &checker->objects[LLVMConstIntGetZExtValue(number)];
    const struct scl_input *input =
        object->kind == SCL_OBJECT_ARGUMENT ? &checker->lowering->inputs[object->start] : NULL;
    struct scl_screened_pointer traced = nowhere(screener);
    scl_values_add(checker->unit, &traced.objects, pointer);
    traced.object = number;
    traced.step_bytes = SCL_MAX_LOCAL_ALIGNMENT;
    traced.bytes = scl_emit_i64(checker->unit, (int64_t)(input ? input->bytes : object->bytes));
    LLVMPositionBuilderBefore(checker->builder, end_of_entry(checker));
    if (input && input->kind != SCL_INPUT_STRUCT)
        traced.bytes = scl_screen_extent(screener, number, offsetof(struct scl_screen_extent, bytes));
    if (LLVMIsAAllocaInst(pointer) && !screener->is_only_bounds)
        traced.shadow = add_shadow(checker, pointer, traced.bytes);
    return traced;
}

static LLVMValueRef add(struct scl_instrumenter *checker, LLVMValueRef a, LLVMValueRef b)
{
    return !a || LLVMIsNull(a) ? b : LLVMIsNull(b) ? a : LLVMBuildAdd(checker->builder, a, b, "");
}

static void advance(struct scl_instrumenter *checker, struct scl_screened_pointer *traced, LLVMValueRef gep)
{
    unsigned count;
    const struct scl_offset_term *terms = scl_inspect_offsets(checker->unit, gep, &count);
    for (unsigned i = 0; i < count; i++) {
        LLVMValueRef step = scl_emit_i64(checker->unit, terms[i].bytes);
        if (terms[i].index)
            step = LLVMBuildMul(checker->builder,
                                LLVMBuildIntCast2(checker->builder, terms[i].index, checker->word, true, ""), step, "");
        int64_t bytes = terms[i].bytes;
        scl_inspect_constant(step, &bytes);
        uint64_t common = (uint64_t)bytes | traced->step_bytes;
        traced->step_bytes = common & -common;
        traced->offset = add(checker, traced->offset, step);
    }
}

/* An array that does not lie wholly in what holds it may reach nothing. */
static void narrow(struct scl_instrumenter *checker, struct scl_screened_pointer *traced, LLVMValueRef bytes)
{
    LLVMValueRef inside = scl_screen_fits(checker, traced, bytes);
    traced->member_offset = add(checker, traced->member_offset, traced->offset);
    traced->offset = LLVMConstNull(checker->word);
    traced->bytes = LLVMBuildSelect(checker->builder, inside, bytes, traced->offset, "");
}

static struct scl_screened_pointer of_step(struct scl_screener *screener, LLVMValueRef pointer)
{
    struct scl_instrumenter *checker = screener->checker;
    struct scl_screened_pointer traced = *scl_screen_trace(screener, LLVMGetOperand(pointer, 0));
    /* Through a phi, that may have led back here. */
    const struct scl_screened_pointer *known = scl_map_get(&screener->pointers, pointer);
    if (known || !traced.objects.count)
        return known ? *known : traced;
    bool is_fixed = LLVMIsAConstantExpr(pointer);
    LLVMPositionBuilderBefore(checker->builder, is_fixed ? end_of_entry(checker) : pointer);
    if (LLVMIsACallInst(pointer)) {
        narrow(checker, &traced, LLVMGetOperand(pointer, 1));
        return traced;
    }
    if (is_fixed ? LLVMGetConstOpcode(pointer) == LLVMGetElementPtr : LLVMIsAGetElementPtrInst(pointer) != NULL)
        advance(checker, &traced, pointer);
    if (traced.shadow) {
        LLVMValueRef shadow = scl_emit_clone(checker->unit, pointer);
        LLVMSetOperand(shadow, 0, traced.shadow);
        traced.shadow = shadow;
    }
    return traced;
}

/* A phi or a select like `choice`, to be filled in. */
static LLVMValueRef open_choice(struct scl_instrumenter *checker, LLVMValueRef choice, LLVMTypeRef type)
{
    if (LLVMIsAPHINode(choice))
        return LLVMBuildPhi(checker->builder, type, "");
    LLVMValueRef condition = LLVMBuildFreeze(checker->builder, LLVMGetOperand(choice, 0), "");
    return LLVMBuildSelect(checker->builder, condition, LLVMGetPoison(type), LLVMGetPoison(type), "");
}

static void fill_choice(LLVMValueRef own, LLVMValueRef choice, unsigned operand, LLVMValueRef value)
{
    if (!own || LLVMIsConstant(own))
        return;
    value = value ? value : LLVMConstNull(LLVMTypeOf(own));
    if (LLVMIsAPHINode(choice))
        LLVMAddIncoming(own, &value, &(LLVMBasicBlockRef){LLVMGetIncomingBlock(choice, operand)}, 1);
    else
        LLVMSetOperand(own, operand, value);
}

static const struct scl_screened_pointer *of_choice(struct scl_screener *screener, LLVMValueRef choice)
{
    struct scl_instrumenter *checker = screener->checker;
    struct sources sources = {0};
    find_sources(screener, &sources, choice);
    unsigned count = sources.objects.count;
    if (sources.has_unknown || !count || (sources.private_count && sources.private_count < count))
        return remember(screener, choice, nowhere(screener));
    LLVMPositionBuilderBefore(checker->builder, choice);
    struct scl_screened_pointer own = {sources.objects, .step_bytes = 1};
    own.object = count == 1 ? scl_map_get(&screener->numbers, sources.objects.items[0])
                            : open_choice(checker, choice, checker->word);
    own.offset = open_choice(checker, choice, checker->word);
    own.bytes = open_choice(checker, choice, checker->word);
    own.member_offset = sources.has_member ? open_choice(checker, choice, checker->word) : NULL;
    if (sources.private_count && !screener->is_only_bounds)
        own.shadow = open_choice(checker, choice, LLVMTypeOf(choice));
    const struct scl_screened_pointer *kept = remember(screener, choice, own);
    for (unsigned i = LLVMIsASelectInst(choice) != NULL; i < (unsigned)LLVMGetNumOperands(choice); i++) {
        const struct scl_screened_pointer *source = scl_screen_trace(screener, LLVMGetOperand(choice, i));
        fill_choice(own.object, choice, i, source->object);
        fill_choice(own.offset, choice, i, source->offset);
        fill_choice(own.bytes, choice, i, source->bytes);
        fill_choice(own.member_offset, choice, i, source->member_offset);
        fill_choice(own.shadow, choice, i, source->shadow);
    }
    return kept;
}

const struct scl_screened_pointer *scl_screen_trace(struct scl_screener *screener, LLVMValueRef pointer)
{
    const struct scl_screened_pointer *known = scl_map_get(&screener->pointers, pointer);
    if (known)
        return known;
    if (LLVMIsAPHINode(pointer) || LLVMIsASelectInst(pointer))
        return of_choice(screener, pointer);
    LLVMValueRef number = scl_map_get(&screener->numbers, pointer);
    return remember(screener, pointer,
                    number                       ? of_object(screener, pointer, number)
                    : scl_bounds_source(pointer) ? of_step(screener, pointer)
                                                 : nowhere(screener));
}

LLVMValueRef scl_screen_fits(struct scl_instrumenter *checker, const struct scl_screened_pointer *pointer,
                             LLVMValueRef bytes)
{
    int64_t all, needed;
    LLVMValueRef room;
    if (scl_inspect_constant(pointer->bytes, &all) && scl_inspect_constant(bytes, &needed) && needed >= 0)
        room = scl_emit_i64(checker->unit, MAX(all + 1 - needed, 0));
    else
        room = scl_emit_binary(checker->unit, "llvm.usub.sat",
                               add(checker, pointer->bytes, scl_emit_i64(checker->unit, 1)), bytes);
    return LLVMBuildICmp(checker->builder, LLVMIntULT, pointer->offset, room, "");
}
