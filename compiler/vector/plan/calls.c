/* Plans the bodies of the functions that are not inlined: one for each *pattern*, which is the shapes of a call's
 * arguments and whether it has a mask.
 *
 * A function gets only a few, so that the time to compile grows no faster than the program. The first ones fit their
 * calls exactly. Each later one also covers all before it, and the last assumes nothing.
 */
#include "compiler/vector/plan/body.h"

#include "compiler/ir/inspect.h"
#include "compiler/lower/lower.h"
#include "compiler/vector/plan/plan.h"

enum { EXACT_PATTERNS = 3, MOST_PATTERNS = 6 };

struct patterns {
    struct scl_body *bodies[MOST_PATTERNS];
    unsigned count;
};

static bool is_same(struct scl_shape a, struct scl_shape b)
{
    return a.kind == b.kind && a.stride == b.stride && a.per_vector == b.per_vector && a.extends == b.extends;
}

static struct scl_shape parameter_shape(const struct scl_body *body, unsigned index)
{
    return scl_analysis_shape(&body->analysis, LLVMGetParam(body->function, index));
}

static bool serves(const struct scl_body *body, const struct scl_shape *shapes, bool is_masked, bool exactly)
{
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < LLVMCountParams(body->function); i++) {
        struct scl_shape own = parameter_shape(body, i);
        if (!is_same(own, exactly ? shapes[i] : scl_shape_meet(own, shapes[i])))
            return false;
    }
    return exactly ? body->takes_mask == is_masked : body->takes_mask || !is_masked;
}

static void generalise(const struct patterns *patterns, struct scl_shape *shapes, bool *is_masked)
{
    const struct scl_shape unknown = {.kind = SCL_SHAPE_VARYING, .per_vector = true};
    bool is_last = patterns->count == MOST_PATTERNS - 1;
    for (unsigned p = 0; p < patterns->count; p++) {
        const struct scl_body *body = patterns->bodies[p];
        *is_masked |= body->takes_mask || is_last;
        for (unsigned i = SCL_ITEM_ARGUMENTS; i < LLVMCountParams(body->function); i++)
            shapes[i] = scl_shape_meet(shapes[i], is_last ? unknown : parameter_shape(body, i));
    }
}

struct scl_body *scl_body_for_call(const struct scl_body *caller, LLVMValueRef call, bool is_masked)
{
    struct scl_lowering *lowering = caller->lowering;
    LLVMValueRef callee = scl_inspect_callee(call);
    struct patterns *patterns = scl_map_get(&lowering->plan->callees, callee);
    if (!patterns) {
        patterns = SCL_NEW(lowering->unit, struct patterns, 1);
        scl_map_set(lowering->unit, &lowering->plan->callees, callee, patterns);
    }
    struct scl_shape *shapes = SCL_NEW(lowering->unit, struct scl_shape, LLVMCountParams(callee));
    for (unsigned i = SCL_ITEM_ARGUMENTS; i < LLVMCountParams(callee); i++)
        shapes[i] = scl_analysis_shape(&caller->analysis, LLVMGetOperand(call, i));

    for (unsigned p = 0; p < patterns->count; p++)
        if (serves(patterns->bodies[p], shapes, is_masked, true))
            return patterns->bodies[p];
    if (patterns->count >= EXACT_PATTERNS) {
        for (unsigned p = 0; p < patterns->count; p++)
            if (serves(patterns->bodies[p], shapes, is_masked, false))
                return patterns->bodies[p];
        generalise(patterns, shapes, &is_masked);
    }
    return patterns->bodies[patterns->count++] =
               scl_body_plan_callee(lowering, caller->gang, callee, shapes, is_masked);
}

unsigned scl_body_callee_operations(const struct scl_unit *unit)
{
    unsigned operations = 0;
    SCL_EACH_FUNCTION (function, unit->module)
        if (scl_lower_is_callee(function))
            SCL_EACH_INSTRUCTION (instruction, function)
                operations += !scl_body_is_free(instruction);
    return operations;
}
