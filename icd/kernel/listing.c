/* The entry points behind `softcl compile` and `softcl replay`. */
#include "icd/kernel/listing.h"

#include "icd/kernel/kernel.h"
#include "runtime/capture/blocks.h"
#include "runtime/check/shadow.h"
#include "runtime/code/listing.h"
#include "runtime/code/variant.h"
#include "runtime/memory/shared.h"
#include "runtime/program/program.h"

cl_int clListKernelSOFTCL(cl_kernel kernel, enum scl_tag form, struct scl_record *result)
{
    struct scl_call call = {.name = __func__};
    return scl_validate_kernel(&call, kernel) ? scl_listing_make(kernel->info, form, result) : call.status;
}

cl_int clListHeadersSOFTCL(cl_program program, struct scl_record *result)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_program(&call, "program", program))
        return call.status;
    pthread_mutex_lock(&program->lock);
    const struct scl_module *module = scl_program_executable(program);
    struct scl_bytes provenances = module ? module->binary.provenances : (struct scl_bytes){0};
    for (const char *name; (name = scl_record_take(&provenances, SCL_BINARY_HEADER_NAME).data);)
        scl_record_add_text(result, SCL_TAG_FILE_NAME, name);
    pthread_mutex_unlock(&program->lock);
    return result->failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

cl_int clListVariablesSOFTCL(cl_kernel kernel, struct scl_record *result)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_kernel(&call, kernel))
        return call.status;
    struct scl_module *module = kernel->info->module;
    const struct scl_variant_key key = {SCL_ENGINE_SCALAR,
                                        .flags = kernel->info->mode.variant_flags & SCL_VARIANT_DEBUG};
    if (module->initialiser && !scl_variant_get(module->initialiser, &key))
        return CL_OUT_OF_HOST_MEMORY;
    cl_int status =
        module->initialiser ? scl_variant_make_ready(scl_variant_initialiser(module), call.context) : CL_SUCCESS;
    if (status == CL_SUCCESS)
        scl_blocks_list_variables(module, result);
    return result->failed ? CL_OUT_OF_HOST_MEMORY : status;
}

cl_int clMarkUnsetSOFTCL(cl_mem memory, const void *start, const void *bits, size_t bytes)
{
    struct scl_shared shared = {0};
    if (memory ? !scl_object_is(memory, SCL_KIND_MEMORY) : !scl_shared_find(start, &shared))
        return CL_INVALID_MEM_OBJECT;
    struct scl_shadow *shadow = memory ? scl_shadow_of(memory) : shared.shadow;
    if (shadow && shadow->bytes != bytes)
        return CL_INVALID_VALUE;
    scl_shadow_restore(shadow, bits);
    return CL_SUCCESS;
}
