/* SPIR-V, through the runtime's glance, the validator and the reader: it gives a program, or an error in the log. */
#include "runtime/program/il.h"
#include "runtime/program/recipe.h"
#include "tests/fuzz/target.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct scl_bytes il = {(const char *)data, size};
    if (scl_il_check(il))
        return 0;
    require(scl_il_constant_bytes(il, 1) <= sizeof(uint64_t));
    struct scl_recipe recipe;
    struct scl_record result = {0};
    scl_recipe_init_il(&recipe, CL_PROGRAM_BINARY_TYPE_EXECUTABLE, il, "", &(struct scl_options){0});
    scl_compiler_run(scl_record_bytes(&recipe.job), &result);
    require(scl_record_number(scl_record_bytes(&result), SCL_TAG_SUCCEEDED) ||
            strstr(scl_record_text(scl_record_bytes(&result), SCL_TAG_LOG), "error"));
    free(result.data);
    scl_recipe_finish(&recipe);
    return 0;
}
