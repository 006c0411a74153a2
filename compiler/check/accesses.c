/* Instruments accesses to memory.
 *
 *     %x = load i32, ptr %p   =>   %shadow = call @scl_host_check_read(item, site, object, start, bytes, %p)
 *                                  %x.bits = load i32, ptr (%shadow ? %shadow : sink)
 *                                  %x = load i32, ptr (%shadow ? %p : sink), align 1
 *
 * No other work-item can reach a private variable, so there the host is only called for an access that is wrong.
 */
#include "compiler/check/probe.h"

#include "compiler/check/screen.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <sys/param.h>

static void add_possible_objects(struct scl_unit *unit, struct scl_map *seen, LLVMValueRef number,
                                 struct scl_values *numbers)
{
    int64_t constant;
    if (scl_map_get(seen, number))
        return;
    scl_map_set(unit, seen, number, number);
    if (LLVMIsAPHINode(number) || LLVMIsASelectInst(number)) {
        for (int i = LLVMIsASelectInst(number) != NULL; i < LLVMGetNumOperands(number); i++)
            add_possible_objects(unit, seen, LLVMGetOperand(number, (unsigned)i), numbers);
    } else if (!scl_inspect_constant(number, &constant) || constant >= 0) {
        scl_values_add(unit, numbers, number);
    }
}

struct scl_values scl_check_possible_objects(struct scl_instrumenter *checker, LLVMValueRef number)
{
    struct scl_values *numbers = scl_map_get(&checker->possible_objects, number);
    if (!numbers) {
        numbers = SCL_NEW(checker->unit, struct scl_values, 1);
        add_possible_objects(checker->unit, &(struct scl_map){0}, number, numbers);
        scl_map_set(checker->unit, &checker->possible_objects, number, numbers);
    }
    return *numbers;
}

void scl_check_note_use(struct scl_instrumenter *checker, LLVMValueRef number, const struct scl_check_site *site)
{
    int64_t constant;
    struct scl_check_object *object =
        scl_inspect_constant(number, &constant) ? &checker->objects[constant] : &checker->found;
    uint64_t common = site->bytes | site->alignment | object->granule_bytes;
    for (uint64_t i = 1; site->is_data && !(site->flags & SCL_SITE_COPIES) && i < site->bytes; i++)
        common |= site->is_data[i] != site->is_data[i - 1] ? i : 0;
    object->granule_bytes = common & -common;
    object->is_written |= (site->flags & SCL_SITE_WRITES) != 0;
    object->is_read |= (site->flags & SCL_SITE_READS) != 0;
    object->alignment = MAX(object->alignment, site->alignment);
}

static LLVMValueRef find_shadow(struct scl_instrumenter *checker, const struct scl_check_site *site,
                                const struct scl_checked_access *access, LLVMValueRef pointer, LLVMValueRef detail)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    struct scl_bounds bounds = access->bounds;
    LLVMValueRef address = access->address, is_wrong = NULL, shadow = NULL;
    int64_t object;
    if (scl_inspect_constant(bounds.object, &object) && object >= 0 &&
        checker->objects[object].kind == SCL_OBJECT_PRIVATE && !(site->flags & (SCL_SITE_COPIES | SCL_SITE_ATOMIC))) {
        LLVMValueRef excess = LLVMBuildAnd(builder, address, scl_emit_i64(unit, (int64_t)site->alignment - 1), "");
        LLVMValueRef inside = scl_bounds_contain(unit, bounds, pointer, scl_emit_i64(unit, (int64_t)site->bytes));
        is_wrong = LLVMBuildOr(builder, LLVMBuildNot(builder, inside, ""), LLVMBuildIsNotNull(builder, excess, ""), "");
        shadow = LLVMBuildAdd(builder, address, checker->private_delta, "");
    }
    enum scl_primitive host = site->flags & SCL_SITE_COPIES   ? SCL_HOST_CHECK_SOURCE
                              : site->flags & SCL_SITE_ATOMIC ? SCL_HOST_CHECK_ATOMIC
                              : site->flags & SCL_SITE_WRITES ? SCL_HOST_CHECK_WRITE
                                                              : SCL_HOST_CHECK_READ;
    LLVMValueRef arguments[] = {access->site, bounds.object, bounds.start, bounds.bytes, address, detail};
    return scl_check_call_if(checker, is_wrong, shadow, host, arguments, SCL_COUNT(arguments) - !detail);
}

static LLVMValueRef make_origin(struct scl_instrumenter *checker, const struct scl_checked_access *access)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef offset = LLVMBuildSub(builder, access->address, access->bounds.start, "");
    LLVMValueRef object = LLVMBuildAnd(builder, scl_check_word(checker, access->bounds.object),
                                       scl_emit_i64(unit, SCL_ORIGIN_OBJECT_MASK), "");
    LLVMValueRef upper =
        LLVMBuildOr(builder, LLVMBuildShl(builder, access->site, scl_emit_i64(unit, SCL_ORIGIN_SITE_SHIFT), ""),
                    LLVMBuildShl(builder, object, scl_emit_i64(unit, SCL_ORIGIN_OBJECT_SHIFT), ""), "");
    return LLVMBuildOr(builder, LLVMBuildAnd(builder, offset, scl_emit_i64(unit, UINT32_MAX), ""), upper, "");
}

struct scl_checked_access scl_check_locate(struct scl_instrumenter *checker, LLVMValueRef instruction, unsigned operand,
                                           struct scl_check_site site, LLVMValueRef length)
{
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef pointer = LLVMGetOperand(instruction, operand);
    struct scl_bounds bounds = scl_bounds_of(&checker->finder, pointer);
    LLVMPositionBuilderBefore(builder, instruction);
    LLVMSetCurrentDebugLocation2(builder, LLVMInstructionGetDebugLoc(instruction));
    struct scl_values numbers = scl_check_possible_objects(checker, bounds.object);
    for (unsigned i = 0; i < numbers.count; i++)
        scl_check_note_use(checker, numbers.items[i], &site);

    site.flags |= scl_check_taint(checker, pointer).bits ? SCL_SITE_IS_INDIRECT : 0;
    scl_check_use(checker, instruction, pointer, "forms an address");
    length = length ? scl_check_word(checker, length) : scl_emit_i64(unit, (int64_t)site.bytes);
    scl_probes_visit_access(checker,
                            &(struct scl_probed_access){instruction, pointer, LLVMGetOperandUse(instruction, operand),
                                                        length, bounds, site});
    return (struct scl_checked_access){scl_check_site(checker, instruction, site), scl_check_word(checker, pointer),
                                       .bounds = bounds};
}

struct scl_checked_access scl_check_access(struct scl_instrumenter *checker, LLVMValueRef instruction, unsigned operand,
                                           struct scl_check_site site, LLVMValueRef detail)
{
    if (checker->screener)
        return scl_screen_access(checker, instruction, operand, site, detail);
    struct scl_unit *unit = checker->unit;
    LLVMBuilderRef builder = unit->builder;
    LLVMValueRef pointer = LLVMGetOperand(instruction, operand);
    struct scl_checked_access access =
        scl_check_locate(checker, instruction, operand, site, site.flags & SCL_SITE_COPIES ? detail : NULL);
    access.allowed_shadow = find_shadow(checker, &site, &access, pointer, detail);
    access.origin = make_origin(checker, &access);
    if (site.flags & SCL_SITE_COPIES)
        return access;

    LLVMValueRef allowed = LLVMBuildIsNotNull(builder, access.allowed_shadow, "");
    LLVMValueRef sink = LLVMBuildIntToPtr(builder, checker->sink, LLVMTypeOf(pointer), "");
    LLVMSetOperand(instruction, operand, LLVMBuildSelect(builder, allowed, pointer, sink, ""));
    access.shadow =
        LLVMBuildIntToPtr(builder, LLVMBuildSelect(builder, allowed, access.allowed_shadow, checker->sink, ""),
                          scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), "");
    return access;
}

/* Returns NULL if the access is about all of its bytes. */
static const char *bytes_of_components(struct scl_unit *unit, LLVMValueRef access, uint64_t bytes)
{
    uint32_t components = scl_check_components(unit, access);
    if (components == SCL_ALL_COMPONENTS)
        return NULL;
    uint64_t component_bytes = scl_inspect_bytes(unit, LLVMGetElementType(scl_inspect_accessed_type(access)));
    char *is_data = SCL_NEW(unit, char, bytes);
    for (uint64_t i = 0; i < bytes; i++)
        is_data[i] = (char)(components >> i / component_bytes & 1);
    return is_data;
}

struct scl_check_site scl_check_describe(struct scl_instrumenter *checker, LLVMValueRef access, uint64_t flags)
{
    LLVMTypeRef type = scl_inspect_accessed_type(access);
    struct scl_check_site site = {.flags = flags | (LLVMIsAtomic(access) ? SCL_SITE_ATOMIC : 0),
                                  .bytes = LLVMStoreSizeOfType(LLVMGetModuleDataLayout(checker->unit->module), type),
                                  .alignment = LLVMGetAlignment(access)};
    /* vload and vstore count in scalars. */
    bool is_packed = LLVMGetTypeKind(type) == LLVMVectorTypeKind && site.alignment < site.bytes;
    site.element_bytes = scl_inspect_bytes(checker->unit, is_packed ? LLVMGetElementType(type) : type);
    site.is_data = bytes_of_components(checker->unit, access, site.bytes);
    if (!LLVMIsAtomic(access) && !checker->screener)
        LLVMSetAlignment(access, 1);
    return site;
}

/* Returns NULL unless it is atomic. */
static LLVMValueRef scope_of(struct scl_instrumenter *checker, LLVMValueRef access)
{
    return LLVMIsAtomic(access) ? scl_emit_i64(checker->unit, SCL_SCOPE_DEVICE) : NULL;
}

/* Nothing of such a load is stored again, so it must not be blamed for what is. */
static bool is_only_changed(struct scl_unit *unit, LLVMValueRef load)
{
    LLVMValueRef user = LLVMGetFirstUse(load) ? LLVMGetUser(LLVMGetFirstUse(load)) : NULL;
    return user && scl_check_components(unit, load) == 0 && LLVMTypeOf(user) == LLVMTypeOf(load);
}

void scl_check_load(struct scl_instrumenter *checker, LLVMValueRef load)
{
    uint64_t flags = SCL_SITE_READS | (scl_check_components(checker->unit, load) ? 0 : SCL_SITE_MERGES) |
                     scl_check_poll_flags(checker, load);
    struct scl_checked_access access =
        scl_check_access(checker, load, 0, scl_check_describe(checker, load, flags), scope_of(checker, load));
    if (is_only_changed(checker->unit, load))
        return;
    LLVMValueRef bits = scl_emit_load(checker->unit, scl_check_bits_type(checker, LLVMTypeOf(load)), access.shadow, 1);
    scl_check_set_taint(checker, load, (struct scl_taint){bits, access.origin});
}

static void tell_if_stored(struct scl_instrumenter *checker, const struct scl_checked_access *access,
                           struct scl_taint taint)
{
    int64_t object;
    if (scl_inspect_constant(access->bounds.object, &object) && object >= 0 &&
        (checker->objects[object].kind == SCL_OBJECT_PRIVATE || checker->objects[object].kind == SCL_OBJECT_LOCAL))
        return;
    SCL_CHECK_CALL_IF(checker, scl_check_any(checker, taint.bits), NULL, SCL_HOST_CHECK_STORED, access->site,
                      taint.origin, access->bounds.object, access->allowed_shadow);
}

void scl_check_store_taint(struct scl_instrumenter *checker, const struct scl_checked_access *access,
                           struct scl_taint taint, LLVMTypeRef type)
{
    if (checker->screener) {
        scl_screen_store_taint(checker, access->shadow, taint.bits, type);
        return;
    }
    scl_emit_store(checker->unit, taint.bits ? taint.bits : LLVMConstNull(scl_check_bits_type(checker, type)),
                   access->shadow, 1);
    if (taint.bits)
        tell_if_stored(checker, access, taint);
}

LLVMValueRef scl_check_keep_components(struct scl_unit *unit, LLVMValueRef vector, uint32_t components)
{
    LLVMValueRef kept = LLVMConstNull(LLVMTypeOf(vector));
    for (; components; components &= components - 1) {
        LLVMValueRef index = scl_emit_i32(unit, __builtin_ctz(components));
        kept = LLVMBuildInsertElement(unit->builder, kept, LLVMBuildExtractElement(unit->builder, vector, index, ""),
                                      index, "");
    }
    return kept;
}

void scl_check_store_components(struct scl_unit *unit, LLVMValueRef vector, LLVMValueRef pointer, uint32_t components)
{
    LLVMTypeRef element = LLVMGetElementType(LLVMTypeOf(vector));
    for (; components; components &= components - 1) {
        LLVMValueRef index = scl_emit_i32(unit, __builtin_ctz(components));
        scl_emit_store(unit, LLVMBuildExtractElement(unit->builder, vector, index, ""),
                       LLVMBuildGEP2(unit->builder, element, pointer, &index, 1, ""), 1);
    }
}

static void keep_object(struct scl_instrumenter *checker, LLVMValueRef store)
{
    LLVMValueRef pointer = LLVMGetOperand(store, 0);
    struct scl_bounds bounds = scl_bounds_of(&checker->finder, pointer);
    LLVMPositionBuilderBefore(checker->builder, store);
    SCL_CHECK_CALL(checker, SCL_HOST_CHECK_KEEP, LLVMGetOperand(store, 1), bounds.object, bounds.start, bounds.bytes,
                   pointer);
}

void scl_check_store(struct scl_instrumenter *checker, LLVMValueRef store)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef value = LLVMGetOperand(store, 0);
    struct scl_taint taint = scl_check_taint(checker, value);
    uint32_t components = scl_check_components(unit, store);
    if (scl_inspect_is(value, LLVMPointerTypeKind) && !scl_primitive_is(value, SCL_PRIMITIVE_MARK_UNSET))
        keep_object(checker, store);
    if (components != SCL_ALL_COMPONENTS)
        value = scl_check_keep_components(unit, value, components);
    LLVMValueRef detail = scope_of(checker, store), data = NULL;
    if (!detail && scl_inspect_space(LLVMGetOperand(store, 1)) != SCL_SPACE_PRIVATE)
        detail = data = scl_check_data(checker, value);
    struct scl_check_site site = scl_check_describe(checker, store, SCL_SITE_WRITES | (data ? SCL_SITE_HAS_DATA : 0));
    struct scl_checked_access access =
        scl_check_access(checker, store, 1, site, detail ? detail : LLVMConstNull(checker->word));
    if (components == SCL_ALL_COMPONENTS) {
        scl_check_store_taint(checker, &access, taint, LLVMTypeOf(value));
        return;
    }
    LLVMValueRef bits = taint.bits ? scl_check_keep_components(unit, taint.bits, components)
                                   : LLVMConstNull(scl_check_bits_type(checker, LLVMTypeOf(value)));
    scl_check_store_components(unit, bits, access.shadow, components);
    if (taint.bits)
        tell_if_stored(checker, &access, (struct scl_taint){bits, taint.origin});
    scl_check_store_components(unit, value, LLVMGetOperand(store, 1), components);
    LLVMInstructionEraseFromParent(store);
}
