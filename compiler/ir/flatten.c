/* LLVM inlines from the leaves up, so it copies the end of a chain once for each link. This goes from the roots down.
 */
#include "compiler/ir/flatten.h"

#include "compiler/bridge/ir.h"
#include "compiler/ir/attribute.h"
#include "compiler/ir/inspect.h"

#include <limits.h>

enum { SHALLOW_DEPTH = 24 };

#define RECURSIVE UINT_MAX

static LLVMValueRef marked_callee(LLVMValueRef call)
{
    LLVMValueRef callee = scl_inspect_callee(call);
    return callee && !LLVMIsDeclaration(callee) && scl_attribute_get(callee, SCL_ON_FUNCTION, "alwaysinline") ? callee
                                                                                                              : NULL;
}

static unsigned depth_of(struct scl_unit *unit, struct scl_map *depths, LLVMValueRef function)
{
    unsigned *known = scl_map_get(depths, function), deepest = 0;
    if (known)
        return *known;
    known = SCL_NEW(unit, unsigned, 1);
    *known = RECURSIVE;
    scl_map_set(unit, depths, function, known);
    SCL_EACH_INSTRUCTION (instruction, function) {
        unsigned depth = marked_callee(instruction) ? depth_of(unit, depths, marked_callee(instruction)) : 0;
        deepest = depth > deepest ? depth : deepest;
    }
    return *known = deepest == RECURSIVE ? RECURSIVE : deepest + 1;
}

struct pending {
    struct scl_unit *unit;
    const struct scl_map *depths;
    struct scl_values calls;
};

static void add_if_marked(void *argument, LLVMValueRef call)
{
    struct pending *pending = argument;
    if (marked_callee(call) && *(unsigned *)scl_map_get(pending->depths, marked_callee(call)) != RECURSIVE)
        scl_values_add(pending->unit, &pending->calls, call);
}

static bool is_root(LLVMValueRef function)
{
    return !scl_attribute_get(function, SCL_ON_FUNCTION, "alwaysinline") ||
           LLVMGetLinkage(function) != LLVMInternalLinkage;
}

void scl_flatten_deep_calls(struct scl_unit *unit)
{
    struct scl_map depths = {0};
    bool is_deep = false;
    SCL_EACH_FUNCTION (function, unit->module) {
        unsigned depth = depth_of(unit, &depths, function);
        is_deep |= depth > SHALLOW_DEPTH && depth != RECURSIVE;
    }
    if (!is_deep)
        return;
    /* Each would add a scope to every access further down. */
    SCL_EACH_FUNCTION (function, unit->module)
        for (unsigned i = 0; !is_root(function) && i < LLVMCountParams(function); i++)
            scl_attribute_remove(function, i + 1, "noalias");
    struct pending pending = {unit, &depths, {0}};
    SCL_EACH_FUNCTION (function, unit->module)
        SCL_EACH_INSTRUCTION (instruction, function)
            if (is_root(function))
                add_if_marked(&pending, instruction);
    /* Last first, so that splitting a block moves little. */
    while (pending.calls.count)
        scl_ir_inline_call(pending.calls.items[--pending.calls.count], add_if_marked, &pending);
    scl_ir_run_passes(unit->module, "globaldce", NULL);
}
