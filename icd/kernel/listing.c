/* The entry points behind `softcl compile`. */
#include "icd/kernel/listing.h"

#include "icd/kernel/kernel.h"
#include "runtime/code/listing.h"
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
