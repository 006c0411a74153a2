/* The entry point behind `softcl compile`. */
#include "icd/listing.h"

#include "icd/program.h"
#include "runtime/kernel/kernel.h"
#include "runtime/kernel/listing.h"

cl_int clListKernelSOFTCL(cl_kernel kernel, enum scl_tag form, struct scl_record *result)
{
    struct scl_call call = {.name = __func__};
    return scl_check_kernel(&call, kernel) ? scl_listing_make(kernel->definition, form, result) : call.status;
}
