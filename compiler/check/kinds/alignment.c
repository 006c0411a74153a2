/* Tests an access against the alignment that its variable is declared with, since a device need give it no more. The
 * runtime's detector finds the addresses that are wrong here. */
#include "compiler/check/probe.h"

/* A program that looks at a variable's address may be aligning a pointer by hand. */
static void check_instruction(struct scl_instrumenter *checker, LLVMValueRef instruction,
                              const struct scl_checked_builtin *builtin)
{
    (void)builtin;
    if (!LLVMIsAPtrToIntInst(instruction))
        return;
    LLVMValueRef object = scl_bounds_of(&checker->finder, LLVMGetOperand(instruction, 0)).object;
    struct scl_values numbers = scl_check_possible_objects(checker, object);
    for (unsigned i = 0; i < numbers.count; i++)
        scl_map_set(checker->unit, &checker->exposed_objects, numbers.items[i], instruction);
}

/* Returns 0 unless it is a variable's. A compiler that emits SPIR-V may state none for the constants that it makes up
 * to copy from. */
static unsigned declared_alignment(const struct scl_instrumenter *checker, LLVMValueRef number, bool is_copied)
{
    int64_t index;
    if (!scl_inspect_constant(number, &index) || scl_map_get(&checker->exposed_objects, number))
        return 0;
    LLVMValueRef object = checker->finder.objects.items[index];
    if (is_copied && checker->objects[index].kind == SCL_OBJECT_CONSTANT)
        return 0;
    return LLVMIsAAllocaInst(object) || LLVMIsAGlobalVariable(object) ? LLVMGetAlignment(object) : 0;
}

static void check_access(struct scl_instrumenter *checker, const struct scl_probed_access *access)
{
    LLVMBuilderRef builder = checker->builder;
    struct scl_values numbers = scl_check_possible_objects(checker, access->bounds.object);
    LLVMValueRef is_wrong = NULL;
    for (unsigned i = 0; i < numbers.count; i++) {
        unsigned alignment = declared_alignment(checker, numbers.items[i], access->site.flags & SCL_SITE_COPIES);
        if (!alignment || alignment >= access->site.alignment)
            continue;
        LLVMValueRef is_it = LLVMBuildICmp(builder, LLVMIntEQ, access->bounds.object, numbers.items[i], "");
        is_wrong = is_wrong ? LLVMBuildOr(builder, is_wrong, is_it, "") : is_it;
    }
    if (is_wrong)
        scl_probe_report_access_if(checker, SCL_BUG_ALIGNMENT, access, access->bounds, is_wrong,
                                   scl_unit_format(checker->unit,
                                                   "needs an alignment of %lu, more than is declared for",
                                                   access->site.alignment));
}

const struct scl_probe scl_probe_ALIGNMENT = {.instruction = check_instruction, .access = check_access};
