/* Looks a built-in function up in builtins.def, and decides about one that is not there. */
#include "compiler/check/builtins.h"

#include "compiler/ir/inspect.h"
#include "compiler/ir/primitive.h"
#include "compiler/library/shards.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static const struct {
    const char *pattern;
    enum scl_treatment treatment;
    uint32_t traits;
} rows[] = {
#define SCL_CHECKED_BUILTIN(pattern, treatment, traits) {pattern, SCL_TREAT_##treatment, traits},
#include "compiler/check/builtins.def"
#undef SCL_CHECKED_BUILTIN
};

/* What a body can do that checking its loads and stores would not follow. */
enum effect { WAITS = 1, FENCES = 2, IS_ATOMIC = 4, EXCHANGES_VALUES = 8, USES_DRIVER = 16 };

static unsigned effects_of_instruction(LLVMValueRef instruction)
{
    if (LLVMIsAFenceInst(instruction))
        return FENCES;
    if (scl_inspect_address(instruction) && LLVMIsAtomic(instruction))
        return IS_ATOMIC;
    if (scl_primitive_is(instruction, SCL_PRIMITIVE_BARRIER))
        return WAITS;
    if (scl_primitive_has(instruction, SCL_TRAIT_COOPERATES))
        return EXCHANGES_VALUES;
    /* The worker and a group's cell are no objects of the kernel's. */
    return scl_primitive_of(instruction) && scl_inspect_is(instruction, LLVMPointerTypeKind) ? USES_DRIVER : 0;
}

static unsigned effects_of(struct scl_unit *unit, struct scl_map *seen, LLVMValueRef function)
{
    unsigned effects = 0;
    if (LLVMIsDeclaration(function) || scl_map_get(seen, function))
        return 0;
    scl_map_set(unit, seen, function, function);
    SCL_EACH_INSTRUCTION (instruction, function) {
        LLVMValueRef callee = scl_inspect_callee(instruction);
        effects |= effects_of_instruction(instruction) | (callee ? effects_of(unit, seen, callee) : 0);
    }
    return effects;
}

/* One that takes a pointer is checked as the program's code would be, if its body does no more than that could. Where
 * it does, the checker may miss a bug in the call, but takes it to order memory and to set its results. */
static void treat_by_default(struct scl_unit *unit, struct scl_checked_builtin *builtin, LLVMValueRef function)
{
    const struct scl_signature *signature = &builtin->signature;
    unsigned effects = effects_of(unit, &(struct scl_map){0}, function);
    bool has_pointer = false;
    for (unsigned i = 0; i < signature->count; i++)
        has_pointer |= signature->parameters[i].is_pointer;
    builtin->traits =
        (effects & WAITS ? SCL_CALL_HAS_BARRIER : 0) | (effects & (FENCES | IS_ATOMIC) ? SCL_CALL_HAS_FENCE : 0);
    if (has_pointer)
        builtin->treatment = effects ? SCL_TREAT_OPAQUE : SCL_TREAT_INLINE;
    else
        builtin->treatment = effects & (WAITS | EXCHANGES_VALUES) ? SCL_TREAT_OPAQUE : SCL_TREAT_COMPUTE;
}

static const char *demangle(struct scl_unit *unit, const char *symbol)
{
    if (strncmp(symbol, "_Z", 2) != 0)
        return symbol;
    char *rest;
    int length = (int)strtol(symbol + 2, &rest, 10);
    return scl_unit_format(unit, "%.*s", length, rest);
}

static struct scl_checked_builtin *look_up(struct scl_unit *unit, LLVMValueRef function, const char *symbol)
{
    struct scl_checked_builtin *builtin = SCL_NEW(unit, struct scl_checked_builtin, 1);
    builtin->name = demangle(unit, symbol);
    if (!scl_signature_parse(&builtin->signature, symbol))
        builtin->signature.count = 0;
    for (size_t i = 0; i < SCL_COUNT(rows); i++)
        if (fnmatch(rows[i].pattern, builtin->name, FNM_EXTMATCH) == 0) {
            builtin->treatment = rows[i].treatment;
            builtin->traits = rows[i].traits;
            return builtin;
        }
    treat_by_default(unit, builtin, function);
    return builtin;
}

const struct scl_checked_builtin *scl_check_builtin(struct scl_unit *unit, struct scl_map *known, LLVMValueRef call)
{
    const char *symbol = scl_inspect_call(call, SCL_IMPORT_PREFIX);
    if (!symbol && scl_inspect_call(call, "_Z"))
        symbol = scl_inspect_call(call, "");
    if (!symbol)
        return NULL;
    LLVMValueRef function = scl_inspect_callee(call);
    if (!scl_map_get(known, function))
        scl_map_set(unit, known, function, look_up(unit, function, symbol));
    return scl_map_get(known, function);
}
