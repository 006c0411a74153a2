/* Turns what the instrumenter asks of the host into a screen's tests. */
#include "compiler/check/screen/screener.h"

#include "compiler/ir/attribute.h"
#include "compiler/lower/screen.h"

/* LLVM's encoding of memory(inaccessiblemem: readwrite). */
enum { HIDDEN_MEMORY = 3 << 2 };

/* It may not return, so no access moves above it. But it changes nothing that the kernel can see. */
static void emit_test(struct scl_unit *unit, enum scl_primitive primitive, LLVMValueRef *arguments, unsigned count)
{
    LLVMValueRef function = scl_inspect_callee(scl_primitive_emit(unit, primitive, NULL, arguments, count));
    if (scl_attribute_get(function, SCL_ON_FUNCTION, "memory"))
        return;
    scl_attribute_add(unit, function, SCL_ON_FUNCTION, "memory", HIDDEN_MEMORY);
    scl_attribute_add(unit, function, SCL_ON_FUNCTION, "nounwind", 0);
    scl_attribute_add(unit, function, SCL_ON_FUNCTION, "nosync", 0);
}

void scl_screen_require(struct scl_screener *screener, LLVMValueRef condition)
{
    if (condition != LLVMConstAllOnes(LLVMTypeOf(condition)))
        emit_test(screener->checker->unit, SCL_PRIMITIVE_SCREEN_REQUIRE, &condition, 1);
}

void scl_screen_give_up(struct scl_screener *screener)
{
    scl_screen_require(screener, LLVMConstNull(scl_emit_int_type(screener->checker->unit, 1)));
}

void scl_screen_tell(struct scl_screener *screener, enum scl_primitive host, LLVMValueRef is_told, LLVMValueRef subject,
                     LLVMValueRef value)
{
    LLVMValueRef item = screener->checker->lowering->item;
    LLVMValueRef arguments[] = {[SCL_TELL_WORKER] = LLVMGetParam(item, SCL_ITEM_WORKER),
                                [SCL_TELL_SUBJECT] = subject,
                                [SCL_TELL_VALUE] = value,
                                [SCL_TELL_ID] = LLVMGetParam(item, SCL_ITEM_LINEAR_ID),
                                [SCL_TELL_CONDITION] = is_told};
    emit_test(screener->checker->unit,
              host == SCL_HOST_SCREEN_TOUCH ? SCL_PRIMITIVE_SCREEN_TOUCH : SCL_PRIMITIVE_SCREEN_ARRIVE, arguments,
              SCL_COUNT(arguments));
}

static LLVMValueRef load_constant(struct scl_unit *unit, LLVMTypeRef type, LLVMValueRef base, LLVMValueRef offset)
{
    LLVMValueRef load = scl_emit_load(unit, type, scl_emit_offset(unit, base, offset), sizeof(uint64_t));
    LLVMSetMetadata(load, scl_attribute_metadata(unit, "invariant.load"), LLVMMDNodeInContext(unit->context, NULL, 0));
    return load;
}

LLVMValueRef scl_screen_extent(struct scl_screener *screener, LLVMValueRef object, size_t field_bytes)
{
    struct scl_instrumenter *checker = screener->checker;
    struct scl_unit *unit = checker->unit;
    LLVMValueRef offset = LLVMBuildMul(unit->builder, object, scl_emit_i64(unit, sizeof(struct scl_screen_extent)), "");
    offset = LLVMBuildAdd(unit->builder, offset, scl_emit_i64(unit, (int64_t)field_bytes), "");
    if (!LLVMIsConstant(offset))
        return load_constant(unit, checker->word, screener->extents, offset);
    if (!scl_map_get(&screener->fields, offset)) {
        LLVMValueRef place = LLVMGetBasicBlockTerminator(LLVMGetInstructionParent(screener->extents));
        LLVMBuilderRef outer = unit->builder;
        unit->builder = LLVMCreateBuilderInContext(unit->context);
        LLVMPositionBuilderBefore(unit->builder, place);
        scl_map_set(unit, &screener->fields, offset, load_constant(unit, checker->word, screener->extents, offset));
        LLVMDisposeBuilder(unit->builder);
        unit->builder = outer;
    }
    return scl_map_get(&screener->fields, offset);
}

void scl_screen_begin(struct scl_instrumenter *checker)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef item = checker->lowering->item;
    struct scl_screener *screener = checker->screener = SCL_NEW(unit, struct scl_screener, 1);
    screener->checker = checker;
    screener->is_only_bounds = checker->lowering->variant->flags & SCL_VARIANT_ONLY_BOUNDS;
    for (unsigned i = 0; i < checker->finder.objects.count; i++)
        scl_map_set(unit, &screener->numbers, checker->finder.objects.items[i], scl_emit_i64(unit, i));

    LLVMPositionBuilderBefore(unit->builder, LLVMGetBasicBlockTerminator(LLVMGetEntryBasicBlock(item)));
    LLVMTypeRef pointer = scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE);
    LLVMValueRef state = load_constant(unit, pointer, LLVMGetParam(item, SCL_ITEM_WORKER),
                                       scl_emit_i64(unit, offsetof(struct scl_worker, screen)));
    screener->extents = load_constant(unit, pointer, state, scl_emit_i64(unit, offsetof(struct scl_screen, extents)));
    checker->item = LLVMBuildFreeze(unit->builder, LLVMGetPoison(checker->word), "absent");
    checker->sink = checker->private_delta = checker->item;
}

void scl_screen_end(struct scl_instrumenter *checker)
{
    struct scl_values users = scl_inspect_users(checker->unit, checker->item);
    for (unsigned i = 0; i < users.count; i++) {
        LLVMPositionBuilderBefore(checker->builder, scl_inspect_after_phis(users.items[i]));
        scl_screen_give_up(checker->screener);
    }
}

static void forget(struct scl_screener *screener, LLVMValueRef mark)
{
    struct scl_unit *unit = screener->checker->unit;
    const struct scl_screened_pointer *variable = scl_screen_trace(screener, LLVMGetOperand(mark, 0));
    LLVMPositionBuilderBefore(unit->builder, mark);
    if (variable->shadow)
        LLVMBuildMemSet(unit->builder, variable->shadow, LLVMConstAllOnes(scl_emit_int_type(unit, 8)), variable->bytes,
                        1);
    LLVMInstructionEraseFromParent(mark);
}

/* The kernel is too large for the function to be inlined. */
static void leave_out(struct scl_screener *screener, LLVMValueRef call)
{
    scl_screen_give_up(screener);
    if (LLVMGetFirstUse(call))
        LLVMReplaceAllUsesWith(call, LLVMConstNull(LLVMTypeOf(call)));
    LLVMInstructionEraseFromParent(call);
}

bool scl_screen_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction)
{
    struct scl_screener *screener = checker->screener;
    if (LLVMIsALoadInst(instruction))
        scl_screen_load(screener, instruction);
    else if (LLVMIsAStoreInst(instruction) && !LLVMIsAtomic(instruction))
        scl_screen_store(screener, instruction);
    else if (scl_inspect_call(instruction, "llvm.mem"))
        scl_screen_copy(screener, instruction);
    else if (scl_primitive_is(instruction, SCL_PRIMITIVE_MARK_FORGET))
        forget(screener, instruction);
    else if (scl_inspect_callee(instruction) && scl_check_is_programs(scl_inspect_callee(instruction)))
        leave_out(screener, instruction);
    else if (scl_inspect_address(instruction) || scl_inspect_call(instruction, "printf")) /* It could not be undone. */
        scl_screen_give_up(screener);
    else
        return screener->is_only_bounds && scl_primitive_is(instruction, SCL_PRIMITIVE_MARK_UNSET);
    return true;
}

static void arrive(struct scl_instrumenter *checker, LLVMValueRef site, LLVMValueRef agreed, LLVMValueRef flags)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef barrier =
        LLVMBuildOr(unit->builder, LLVMBuildShl(unit->builder, site, scl_emit_i64(unit, 8), ""),
                    LLVMBuildAnd(unit->builder, scl_check_word(checker, flags), scl_emit_i64(unit, UINT8_MAX), ""), "");
    scl_screen_tell(checker->screener, SCL_HOST_SCREEN_ARRIVE, LLVMConstAllOnes(scl_emit_int_type(unit, 1)), barrier,
                    scl_check_word(checker, agreed));
}

/* The group's last sub-group may be short. */
static void require_whole_sub_group(struct scl_instrumenter *checker, LLVMValueRef lanes)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef item = checker->lowering->item, items = LLVMGetParam(item, SCL_ITEM_LOCAL_SIZE);
    int64_t size = checker->lowering->variant->sub_group_size;
    for (unsigned d = 1; d < 3; d++)
        items = LLVMBuildMul(builder, items, LLVMGetParam(item, SCL_ITEM_LOCAL_SIZE + d), "");
    LLVMValueRef first = LLVMBuildAnd(builder, LLVMGetParam(item, SCL_ITEM_LINEAR_ID), scl_emit_i32(unit, -size), "");
    LLVMValueRef expected =
        scl_emit_binary(unit, "llvm.umin", LLVMBuildSub(builder, items, first, ""), scl_emit_i32(unit, size));
    LLVMValueRef present = scl_emit_named(unit, "llvm.ctpop", checker->word, &lanes, 1);
    scl_screen_require(checker->screener,
                       LLVMBuildICmp(builder, LLVMIntEQ, present, scl_check_word(checker, expected), ""));
}

void scl_screen_call_if(struct scl_instrumenter *checker, LLVMValueRef condition, enum scl_primitive host,
                        LLVMValueRef *arguments)
{
    switch (host) {
    case SCL_HOST_BARRIER_CHECKED:
        if (!checker->screener->is_only_bounds)
            arrive(checker, arguments[0], arguments[1], arguments[2]);
        break;
    case SCL_HOST_CHECK_SUB_GROUP:
        if (!checker->screener->is_only_bounds)
            require_whole_sub_group(checker, arguments[1]);
        break;
    /* They only add to the order that the screen knows of. */
    case SCL_HOST_CHECK_RELEASE:
    case SCL_HOST_CHECK_ACQUIRE:
    case SCL_HOST_CHECK_FENCE:
        break;
    default:
        if (condition)
            scl_screen_require(checker->screener, LLVMBuildNot(checker->builder, condition, ""));
        else
            scl_screen_give_up(checker->screener);
    }
}
