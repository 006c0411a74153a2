/* The table of primitives and host functions. */
#include "compiler/ir/primitive.h"

#include "compiler/ir/emit.h"

#include <string.h>

static const struct row {
    char symbol[40];
    uint32_t length, traits;
} rows[] = {
    {"", 0, 0},
#define SCL_PRIMITIVE(enumerator, symbol, traits) {symbol, sizeof(symbol) - 1, traits},
#include "abi/primitives.def"
#undef SCL_PRIMITIVE
#define SCL_HOST(enumerator, function, traits) {#function, sizeof(#function) - 1, traits},
#include "abi/host.def"
#undef SCL_HOST
};

enum scl_primitive scl_primitive_of_function(LLVMValueRef function)
{
    size_t length;
    const char *name = LLVMGetValueName2(function, &length);
    if (!length || (name[0] != '_' && name[0] != 's'))
        return SCL_PRIMITIVE_NONE;
    for (const struct row *row = rows + 1; row < rows + SCL_COUNT(rows); row++)
        if ((length == row->length || (length > row->length && row->symbol[row->length - 1] == '_')) &&
            memcmp(name, row->symbol, row->length) == 0)
            return (enum scl_primitive)(row - rows);
    return SCL_PRIMITIVE_NONE;
}

const char *scl_primitive_symbol(enum scl_primitive primitive)
{
    return rows[primitive].symbol;
}

enum scl_primitive scl_primitive_of(LLVMValueRef value)
{
    LLVMValueRef callee = scl_inspect_callee(value);
    return callee ? scl_primitive_of_function(callee) : SCL_PRIMITIVE_NONE;
}

bool scl_primitive_is(LLVMValueRef value, enum scl_primitive primitive)
{
    return scl_primitive_of(value) == primitive;
}

bool scl_primitive_has(LLVMValueRef value, uint32_t traits)
{
    return rows[scl_primitive_of(value)].traits & traits;
}

const char *scl_primitive_suffix(LLVMValueRef call)
{
    return scl_inspect_name(scl_inspect_callee(call)) + rows[scl_primitive_of(call)].length;
}

static struct scl_values list_calls(struct scl_unit *unit, enum scl_primitive wanted, uint32_t traits)
{
    struct scl_values calls = {0};
    SCL_EACH_FUNCTION (function, unit->module) {
        enum scl_primitive primitive = scl_primitive_of_function(function);
        if (!primitive || (primitive != wanted && !(rows[primitive].traits & traits)))
            continue;
        SCL_EACH_USE (use, function)
            if (scl_inspect_callee(LLVMGetUser(use)) == function)
                scl_values_add(unit, &calls, LLVMGetUser(use));
    }
    return calls;
}

struct scl_values scl_primitive_calls(struct scl_unit *unit, enum scl_primitive primitive)
{
    return list_calls(unit, primitive, 0);
}

struct scl_values scl_primitive_calls_with(struct scl_unit *unit, uint32_t traits)
{
    return list_calls(unit, SCL_PRIMITIVE_NONE, traits);
}

LLVMValueRef scl_primitive_emit(struct scl_unit *unit, enum scl_primitive primitive, LLVMTypeRef result,
                                LLVMValueRef *arguments, unsigned count)
{
    return scl_emit_named(unit, rows[primitive].symbol, result, arguments, count);
}

LLVMValueRef scl_primitive_emit_form(struct scl_unit *unit, enum scl_primitive primitive, const char *suffix,
                                     LLVMTypeRef result, LLVMValueRef *arguments, unsigned count)
{
    return scl_emit_named(unit, scl_unit_format(unit, "%s%s", rows[primitive].symbol, suffix), result, arguments,
                          count);
}
