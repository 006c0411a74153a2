/* Emits calls of the host's side of the checker.
 *
 * A call that is made under a condition goes through a small function that a later step inlines, so that instrumenting
 * splits no block.
 */
#include "compiler/check/screen.h"

#include "compiler/ir/attribute.h"
#include "compiler/ir/primitive.h"

#include <stddef.h>

enum { MAX_ARGUMENTS = 12 };

LLVMValueRef scl_check_word(struct scl_instrumenter *checker, LLVMValueRef value)
{
    return scl_inspect_is(value, LLVMPointerTypeKind)
               ? LLVMBuildPtrToInt(checker->builder, value, checker->word, "")
               : LLVMBuildZExtOrBitCast(checker->builder, value, checker->word, "");
}

static LLVMValueRef field(struct scl_instrumenter *checker, LLVMValueRef address, size_t offset_bytes)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef base = LLVMBuildIntToPtr(unit->builder, address, scl_emit_pointer_type(unit, SCL_SPACE_PRIVATE), "");
    return scl_emit_offset(unit, base, scl_emit_i64(unit, (int64_t)offset_bytes));
}

LLVMValueRef scl_check_get(struct scl_instrumenter *checker, LLVMValueRef address, size_t offset_bytes)
{
    return scl_emit_load(checker->unit, checker->word, field(checker, address, offset_bytes), sizeof(uint64_t));
}

/* The debugger then stands in the kernel's own frame, at the line of the bug. */
static void stop_if_asked(struct scl_instrumenter *checker, LLVMValueRef item)
{
    struct scl_unit *unit = checker->unit;
    LLVMValueRef flag = field(checker, item, offsetof(struct scl_check_item, should_stop));
    LLVMValueRef asked =
        LLVMBuildIsNotNull(unit->builder, scl_emit_load(unit, checker->word, flag, sizeof(uint64_t)), "");
    LLVMBasicBlockRef after = scl_emit_block(unit, "after"), stop = scl_emit_block(unit, "stop");
    LLVMBuildCondBr(unit->builder, asked, stop, after);
    LLVMPositionBuilderAtEnd(unit->builder, stop);
    scl_primitive_emit(unit, SCL_PRIMITIVE_STOP, NULL, NULL, 0);
    scl_emit_store(unit, LLVMConstNull(checker->word), flag, sizeof(uint64_t));
    LLVMBuildBr(unit->builder, after);
    LLVMPositionBuilderAtEnd(unit->builder, after);
}

/* word wrapper(item, arguments..., word otherwise, i1 condition) */
static LLVMValueRef add_wrapper(struct scl_instrumenter *checker, const char *wrapper_name, enum scl_primitive host,
                                unsigned count)
{
    struct scl_unit *unit = checker->unit;
    LLVMTypeRef types[MAX_ARGUMENTS + 2];
    for (unsigned i = 0; i <= count; i++)
        types[i] = checker->word;
    types[count + 1] = scl_emit_int_type(unit, 1);
    LLVMValueRef wrapper =
        scl_emit_function(unit, wrapper_name, LLVMFunctionType(checker->word, types, count + 2, false));
    scl_attribute_add(unit, wrapper, SCL_ON_FUNCTION, "alwaysinline", 0);
    LLVMValueRef parameters[MAX_ARGUMENTS + 2];
    LLVMGetParams(wrapper, parameters);

    LLVMBasicBlockRef skip = scl_emit_block(unit, "skip"), call = scl_emit_block(unit, "call");
    scl_emit_likely_branch(unit, LLVMBuildNot(unit->builder, parameters[count + 1], ""), skip, call);
    LLVMPositionBuilderAtEnd(unit->builder, skip);
    LLVMBuildRet(unit->builder, parameters[count]);
    LLVMPositionBuilderAtEnd(unit->builder, call);
    LLVMValueRef result = scl_primitive_emit(unit, host, checker->word, parameters, count);
    if (checker->lowering->variant->flags & SCL_VARIANT_DEBUG)
        stop_if_asked(checker, parameters[0]);
    LLVMBuildRet(unit->builder, result);
    return wrapper;
}

static LLVMValueRef wrapper_of(struct scl_instrumenter *checker, enum scl_primitive host, unsigned count)
{
    struct scl_unit *unit = checker->unit;
    const char *wrapper_name = scl_unit_format(unit, "maybe.%s", scl_primitive_symbol(host));
    LLVMValueRef wrapper = LLVMGetNamedFunction(unit->module, wrapper_name);
    if (wrapper)
        return wrapper;
    LLVMBuilderRef outer = unit->builder;
    unit->builder = checker->builder = LLVMCreateBuilderInContext(unit->context);
    wrapper = add_wrapper(checker, wrapper_name, host, count);
    LLVMDisposeBuilder(unit->builder);
    unit->builder = checker->builder = outer;
    return wrapper;
}

LLVMValueRef scl_check_call_if(struct scl_instrumenter *checker, LLVMValueRef condition, LLVMValueRef otherwise,
                               enum scl_primitive host, LLVMValueRef *arguments, unsigned count)
{
    if (checker->screener) {
        scl_screen_call_if(checker, condition, host, arguments);
        return otherwise ? otherwise : LLVMConstNull(checker->word);
    }
    LLVMValueRef words[MAX_ARGUMENTS + 2] = {checker->item};
    for (unsigned i = 0; i < count; i++)
        words[i + 1] = scl_check_word(checker, arguments[i]);
    if (!condition && !(checker->lowering->variant->flags & SCL_VARIANT_DEBUG))
        return scl_primitive_emit(checker->unit, host, checker->word, words, count + 1);
    words[count + 1] = otherwise ? otherwise : LLVMConstNull(checker->word);
    words[count + 2] = condition ? condition : LLVMConstAllOnes(scl_emit_int_type(checker->unit, 1));
    return scl_emit_call(checker->unit, wrapper_of(checker, host, count + 1), words);
}
