/* Screens accesses to memory.
 *
 * The kernel tests a private variable's bounds and shadow itself. For memory that work-items share, the host is told,
 * and tests the object's bounds along with the rest. With SCL_VARIANT_ONLY_BOUNDS the kernel tests all bounds.
 */
#include "compiler/check/screen/screener.h"

#include <llvm-c/Target.h>
#include <sys/param.h>

/* A longer copy out of a private variable is left to the exact checker. */
enum { MOST_COPIED_BYTES = 512 };

static const struct scl_check_object *row_of(struct scl_screener *screener, LLVMValueRef object)
{
    return &screener->checker->objects[LLVMConstIntGetZExtValue(scl_map_get(&screener->numbers, object))];
}

static bool is_constant(struct scl_screener *screener, LLVMValueRef object)
{
    const struct scl_check_object *row = row_of(screener, object);
    return row->kind == SCL_OBJECT_CONSTANT ||
           (row->kind == SCL_OBJECT_ARGUMENT &&
            screener->checker->lowering->inputs[row->start].kind == SCL_INPUT_STRUCT);
}

static bool is_shared(struct scl_screener *screener, const struct scl_screened_pointer *pointer)
{
    for (unsigned i = 0; i < pointer->objects.count; i++)
        if (!LLVMIsAAllocaInst(pointer->objects.items[i]) && !is_constant(screener, pointer->objects.items[i]))
            return true;
    return false;
}

static bool lies_in(const struct scl_screened_pointer *pointer, enum scl_space space)
{
    for (unsigned i = 0; i < pointer->objects.count; i++)
        if (scl_inspect_space(pointer->objects.items[i]) != space)
            return false;
    return true;
}

/* The host tests the alignment of an argument. */
static bool suits(struct scl_screener *screener, LLVMValueRef object, enum scl_space space,
                  const struct scl_check_site *site)
{
    return (space == SCL_SPACE_GENERIC || space == scl_inspect_space(object)) &&
           !(site->flags & SCL_SITE_WRITES && is_constant(screener, object)) &&
           !(site->flags & SCL_SITE_ATOMIC && LLVMIsAAllocaInst(object)) &&
           (LLVMIsAArgument(object) || MAX(LLVMGetAlignment(object), 1) >= site->alignment);
}

static LLVMValueRef offset_in_object(struct scl_instrumenter *checker, const struct scl_screened_pointer *pointer)
{
    return pointer->member_offset ? LLVMBuildAdd(checker->builder, pointer->member_offset, pointer->offset, "")
                                  : pointer->offset;
}

LLVMValueRef scl_screen_is_followed(struct scl_screener *screener, LLVMValueRef object)
{
    return LLVMBuildIsNotNull(screener->checker->builder,
                              scl_screen_extent(screener, object, offsetof(struct scl_screen_extent, is_followed)), "");
}

void scl_screen_touch(struct scl_screener *screener, enum scl_screen_operation kind, LLVMValueRef is_told,
                      LLVMValueRef object, LLVMValueRef offset, LLVMValueRef bytes)
{
    struct scl_unit *unit = screener->checker->unit;
    LLVMBuilderRef builder = unit->builder;
    if (screener->is_only_bounds && kind == SCL_SCREEN_READ)
        return;
    if (screener->is_only_bounds)
        is_told = scl_screen_is_followed(screener, object);
    else if (!is_told)
        is_told = LLVMConstAllOnes(scl_emit_int_type(unit, 1));
    LLVMValueRef access =
        LLVMBuildOr(builder, LLVMBuildShl(builder, bytes, scl_emit_i64(unit, SCL_SCREEN_BYTES_SHIFT), ""),
                    LLVMBuildShl(builder, object, scl_emit_i64(unit, SCL_SCREEN_OBJECT_SHIFT), ""), "");
    scl_screen_tell(screener, SCL_HOST_SCREEN_TOUCH, is_told,
                    LLVMBuildOr(builder, access, scl_emit_i64(unit, kind), ""), offset);
}

/* Once for each run of the bytes that the access is about. */
static void touch_runs(struct scl_screener *screener, const struct scl_screened_pointer *pointer,
                       const struct scl_check_site *site, LLVMValueRef bytes)
{
    struct scl_unit *unit = screener->checker->unit;
    enum scl_screen_operation kind = site->flags & SCL_SITE_ATOMIC   ? SCL_SCREEN_ATOMIC
                                     : site->flags & SCL_SITE_WRITES ? SCL_SCREEN_WRITE
                                                                     : SCL_SCREEN_READ;
    LLVMValueRef offset = offset_in_object(screener->checker, pointer);
    if (!site->is_data || site->flags & SCL_SITE_COPIES) {
        scl_screen_touch(screener, kind, NULL, pointer->object, offset, bytes);
        return;
    }
    for (int64_t start = 0, end; start < (int64_t)site->bytes; start = end + 1) {
        for (end = start; end < (int64_t)site->bytes && site->is_data[end];)
            end++;
        if (end > start)
            scl_screen_touch(screener, kind, NULL, pointer->object,
                             LLVMBuildAdd(unit->builder, offset, scl_emit_i64(unit, start), ""),
                             scl_emit_i64(unit, end - start));
    }
}

/* Tests all but a private variable's shadow. Leaves the builder before the instruction. */
static const struct scl_screened_pointer *test(struct scl_screener *screener, LLVMValueRef instruction,
                                               unsigned operand, const struct scl_check_site *site, LLVMValueRef bytes)
{
    struct scl_instrumenter *checker = screener->checker;
    LLVMBuilderRef builder = checker->builder;
    const struct scl_screened_pointer *pointer = scl_screen_trace(screener, LLVMGetOperand(instruction, operand));
    LLVMPositionBuilderBefore(builder, instruction);
    scl_check_use(checker, instruction, LLVMGetOperand(instruction, operand), "forms an address");
    bool is_possible = pointer->objects.count;
    for (unsigned i = 0; i < pointer->objects.count; i++) {
        is_possible &=
            suits(screener, pointer->objects.items[i], scl_inspect_space(LLVMGetOperand(instruction, operand)), site);
        scl_check_note_use(checker, scl_map_get(&screener->numbers, pointer->objects.items[i]), site);
    }
    if (!is_possible) {
        scl_screen_give_up(screener);
        return pointer;
    }
    bytes = bytes ? scl_check_word(checker, bytes) : scl_emit_i64(checker->unit, (int64_t)site->bytes);
    bool tells_host = is_shared(screener, pointer);
    /* A pointer that was chosen may be null. */
    if (!tells_host || screener->is_only_bounds || pointer->member_offset || site->is_data || !LLVMIsConstant(bytes) ||
        site->bytes > INT32_MAX || LLVMIsAPHINode(pointer->bytes) || LLVMIsASelectInst(pointer->bytes))
        scl_screen_require(screener, scl_screen_fits(checker, pointer, bytes));
    if (pointer->step_bytes < site->alignment) {
        LLVMValueRef low_bits = scl_emit_i64(checker->unit, (int64_t)site->alignment - 1);
        scl_screen_require(
            screener,
            LLVMBuildIsNull(builder, LLVMBuildAnd(builder, offset_in_object(checker, pointer), low_bits, ""), ""));
    }
    if (tells_host)
        touch_runs(screener, pointer, site, bytes);
    return pointer;
}

static void require_set(struct scl_screener *screener, LLVMValueRef bits)
{
    if (bits)
        scl_screen_require(screener,
                           LLVMBuildNot(screener->checker->builder, scl_check_any(screener->checker, bits), ""));
}

/* `is_data` says which bytes matter, or is NULL for all. */
static void require_set_bytes(struct scl_screener *screener, LLVMValueRef shadow, const struct scl_check_site *site,
                              const char *is_data)
{
    struct scl_unit *unit = screener->checker->unit;
    uint64_t common = site->bytes | site->alignment | sizeof(uint64_t);
    for (uint64_t i = 1; is_data && i < site->bytes; i++)
        common |= is_data[i] != is_data[i - 1] ? i : 0;
    uint64_t step = common & -common;
    LLVMTypeRef type = scl_emit_int_type(unit, 8 * (unsigned)step);
    LLVMValueRef bits = site->bytes - 1 < MOST_COPIED_BYTES ? LLVMConstNull(type) : LLVMConstAllOnes(type);
    for (uint64_t i = 0; site->bytes <= MOST_COPIED_BYTES && i < site->bytes; i += step) {
        if (is_data && !is_data[i])
            continue;
        LLVMValueRef address = scl_emit_offset(unit, shadow, scl_emit_i64(unit, (int64_t)i));
        bits = LLVMBuildOr(unit->builder, scl_emit_load(unit, type, address, (unsigned)step), bits, "");
    }
    require_set(screener, bits);
}

/* Others' atomic operations on the word then need no order. */
static void require_scope(struct scl_screener *screener, const struct scl_screened_pointer *pointer, LLVMValueRef scope)
{
    struct scl_unit *unit = screener->checker->unit;
    int64_t least = lies_in(pointer, SCL_SPACE_LOCAL) ? SCL_SCOPE_GROUP : SCL_SCOPE_DEVICE;
    LLVMValueRef excess =
        LLVMBuildSub(unit->builder, scl_check_word(screener->checker, scope), scl_emit_i64(unit, least), "");
    scl_screen_require(screener, LLVMBuildICmp(unit->builder, LLVMIntULE, excess,
                                               scl_emit_i64(unit, SCL_SCOPE_ALL_DEVICES - least), ""));
}

struct scl_checked_access scl_screen_access(struct scl_instrumenter *checker, LLVMValueRef instruction,
                                            unsigned operand, struct scl_check_site site, LLVMValueRef detail)
{
    struct scl_screener *screener = checker->screener;
    LLVMValueRef zero = LLVMConstNull(checker->word);
    struct scl_checked_access access = {zero, zero, {zero, zero, zero}, zero, .origin = zero};
    /* The host would take an atomic load for a write, and does not know who waits for whom. */
    bool is_atomic_load = site.flags & SCL_SITE_ATOMIC && !(site.flags & SCL_SITE_WRITES);
    if (!(site.flags & (SCL_SITE_READS | SCL_SITE_WRITES)) || site.flags & SCL_SITE_COPIES ||
        ((is_atomic_load || site.flags & (SCL_SITE_SPINS | SCL_SITE_AWAITS)) && !screener->is_only_bounds)) {
        scl_screen_give_up(screener);
        return access;
    }
    site.flags &= is_atomic_load ? ~(uint64_t)SCL_SITE_ATOMIC : UINT64_MAX;
    const struct scl_screened_pointer *pointer = test(screener, instruction, operand, &site, NULL);
    if (site.flags & SCL_SITE_ATOMIC && !screener->is_only_bounds)
        require_scope(screener, pointer, detail);
    if (pointer->shadow && site.flags & SCL_SITE_READS)
        require_set_bytes(screener, pointer->shadow, &site, NULL);
    access.shadow = pointer->shadow;
    return access;
}

void scl_screen_store_taint(struct scl_instrumenter *checker, LLVMValueRef shadow, LLVMValueRef bits, LLVMTypeRef type)
{
    if (shadow)
        scl_emit_store(checker->unit, bits ? bits : LLVMConstNull(scl_check_bits_type(checker, type)), shadow, 1);
    else
        require_set(checker->screener, bits);
}

void scl_screen_load(struct scl_screener *screener, LLVMValueRef load)
{
    struct scl_instrumenter *checker = screener->checker;
    struct scl_unit *unit = checker->unit;
    struct scl_check_site site = scl_check_describe(checker, load, SCL_SITE_READS);
    if (site.flags & SCL_SITE_ATOMIC) {
        scl_screen_access(checker, load, 0, site, NULL);
        return;
    }
    const struct scl_screened_pointer *pointer = test(screener, load, 0, &site, NULL);
    uint32_t components = scl_check_components(unit, load);
    if (pointer->shadow && components) {
        LLVMValueRef bits = scl_emit_load(unit, scl_check_bits_type(checker, LLVMTypeOf(load)), pointer->shadow,
                                          (unsigned)site.alignment);
        require_set(screener,
                    components == SCL_ALL_COMPONENTS ? bits : scl_check_keep_components(unit, bits, components));
    }
    /* LLVM could give an unset index one value in a test, and another in the access. */
    if (screener->is_only_bounds && !is_shared(screener, pointer)) {
        LLVMPositionBuilderBefore(unit->builder, LLVMGetNextInstruction(load));
        LLVMValueRef frozen = LLVMBuildFreeze(unit->builder, load, "");
        LLVMReplaceAllUsesWith(load, frozen);
        LLVMSetOperand(frozen, 0, load);
    }
}

void scl_screen_store(struct scl_screener *screener, LLVMValueRef store)
{
    struct scl_instrumenter *checker = screener->checker;
    struct scl_unit *unit = checker->unit;
    struct scl_check_site site = scl_check_describe(checker, store, SCL_SITE_WRITES);
    const struct scl_screened_pointer *pointer = test(screener, store, 1, &site, NULL);
    LLVMValueRef value = LLVMGetOperand(store, 0), bits = scl_check_taint(checker, value).bits;
    uint32_t components = scl_check_components(unit, store);
    if (bits && components != SCL_ALL_COMPONENTS)
        bits = scl_check_keep_components(unit, bits, components);
    if (pointer->shadow) {
        bits = bits ? bits : LLVMConstNull(scl_check_bits_type(checker, LLVMTypeOf(value)));
        if (components == SCL_ALL_COMPONENTS)
            scl_emit_store(unit, bits, pointer->shadow, (unsigned)site.alignment);
        else
            scl_check_store_components(unit, bits, pointer->shadow, components);
    } else {
        require_set(screener, bits);
    }
    if (components != SCL_ALL_COMPONENTS && is_shared(screener, pointer)) {
        scl_check_store_components(unit, value, LLVMGetOperand(store, 1), components);
        LLVMInstructionEraseFromParent(store);
    }
}

void scl_screen_copy(struct scl_screener *screener, LLVMValueRef call)
{
    struct scl_instrumenter *checker = screener->checker;
    LLVMValueRef length = LLVMGetOperand(call, 2), from_shadow = NULL;
    struct scl_check_site from = {0}, to = scl_check_describe_side(call, 0);
    scl_check_use(checker, call, length, "is a length");
    if (scl_inspect_call(call, "llvm.memset.")) {
        scl_check_use(checker, call, LLVMGetOperand(call, 1), "fills memory");
    } else {
        from = scl_check_describe_side(call, 1);
        from_shadow = test(screener, call, 1, &from, length)->shadow;
    }
    const struct scl_screened_pointer *target = test(screener, call, 0, &to, length);
    if (target->shadow && from_shadow)
        LLVMBuildMemMove(checker->builder, target->shadow, (unsigned)to.alignment, from_shadow,
                         (unsigned)from.alignment, length);
    else if (target->shadow)
        LLVMBuildMemSet(checker->builder, target->shadow, LLVMConstNull(scl_emit_int_type(checker->unit, 8)), length,
                        (unsigned)to.alignment);
    else if (from_shadow) /* Padding counts as set once it is in global memory. */
        require_set_bytes(screener, from_shadow, &from,
                          lies_in(target, SCL_SPACE_GLOBAL) ? scl_check_find_data(checker->unit, call, to.bytes)
                                                            : NULL);
}
