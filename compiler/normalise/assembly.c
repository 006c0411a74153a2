/* Removes inline assembly that has no effect of its own.
 *
 *     %y = call i32 asm "", "=r,0,~{memory}"(i32 %x)   =>   fence singlethread seq_cst, and %x for %y
 */
#include "compiler/normalise/assembly.h"

#include "compiler/ir/emit.h"

#include <ctype.h>
#include <limits.h>

/* It may hold blanks, comments, and the instructions that only pass time. */
static bool does_nothing(const char *text)
{
    static const char *const idle[] = {"nop", "pause", "yield"};
    while (*(text += strspn(text, " \t\r\n;"))) {
        size_t length = text[0] == '#' || strncmp(text, "//", 2) == 0 ? strcspn(text, "\n") : 0;
        for (size_t i = 0; i < SCL_COUNT(idle); i++)
            if (strncmp(text, idle[i], strlen(idle[i])) == 0)
                length = strlen(idle[i]);
        if (!length)
            return false;
        text += length;
    }
    return true;
}

/* The argument that an output is tied to, as by "+r", or NULL. Outputs come first among the constraints. Those with
 * a star are pointers among the arguments, and the rest are the results. */
static LLVMValueRef find_tied(LLVMValueRef call, unsigned result)
{
    size_t length;
    const char *at = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
    unsigned long output = ULONG_MAX;
    for (unsigned place = 0, results = 0, arguments = 0; *at && *at != '~'; place++) {
        length = strcspn(at, ",");
        if (*at == '=' && !memchr(at, '*', length))
            output = results++ == result ? place : output;
        else if (isdigit((unsigned char)*at) && strtoul(at, NULL, 10) == output)
            return LLVMGetOperand(call, arguments);
        else
            arguments++;
        at += length + (at[length] == ',');
    }
    return NULL;
}

static unsigned count_results(LLVMTypeRef type)
{
    LLVMTypeKind kind = LLVMGetTypeKind(type);
    return kind == LLVMStructTypeKind ? LLVMCountStructElementTypes(type) : kind != LLVMVoidTypeKind;
}

static LLVMTypeRef result_type(LLVMTypeRef type, unsigned result)
{
    return LLVMGetTypeKind(type) == LLVMStructTypeKind ? LLVMStructGetTypeAtIndex(type, result) : type;
}

bool scl_assembly_is_empty(LLVMValueRef call)
{
    /* An output that is tied to an input of another type would show what a register happens to hold. */
    for (unsigned i = 0; i < count_results(LLVMTypeOf(call)); i++)
        if (find_tied(call, i) && LLVMTypeOf(find_tied(call, i)) != result_type(LLVMTypeOf(call), i))
            return false;
    size_t length;
    return does_nothing(LLVMGetInlineAsmAsmString(LLVMGetCalledValue(call), &length));
}

void scl_assembly_remove(struct scl_unit *unit, LLVMValueRef call)
{
    size_t length;
    LLVMPositionBuilderBefore(unit->builder, call);
    const char *constraints = LLVMGetInlineAsmConstraintString(LLVMGetCalledValue(call), &length);
    if (strstr(constraints, "~{memory}") || strchr(constraints, '*'))
        LLVMBuildFence(unit->builder, LLVMAtomicOrderingSequentiallyConsistent, /*singleThread=*/true, "");

    LLVMTypeRef type = LLVMTypeOf(call);
    LLVMValueRef results = count_results(type) ? LLVMConstNull(type) : NULL;
    for (unsigned i = 0; i < count_results(type); i++) {
        LLVMValueRef tied = find_tied(call, i);
        if (tied)
            results = LLVMTypeOf(tied) == type ? tied : LLVMBuildInsertValue(unit->builder, results, tied, i, "");
    }
    if (results)
        LLVMReplaceAllUsesWith(call, results);
    LLVMInstructionEraseFromParent(call);
}
