/* A kernel's code as text, for `softcl compile`. */
#include "runtime/code/listing.h"

#include "runtime/base/settings.h"
#include "runtime/jobs/job.h"
#include "runtime/process/machine.h"
#include "runtime/program/sources.h"

cl_int scl_listing_make(const struct scl_kernel_info *info, enum scl_tag form, struct scl_record *result)
{
    struct scl_variant_key key = {.engine = SCL_ENGINE_SCALAR};
    bool explains = form == SCL_TAG_REMARKS;
    if (explains || scl_settings()->engine != SCL_ENGINE_SETTING_SCALAR)
        key = (struct scl_variant_key){SCL_ENGINE_VECTOR, SCL_VARIANT_OPTIMISED, .usable_width = SCL_MAX_LANES,
                                       .usable_height = 1};
    if (info->traits.flags & SCL_KERNEL_OBSERVES_SUB_GROUPS)
        key.sub_group_size = info->sub_group_size;

    struct scl_cpu cpu = scl_machine()->processor.cpu;
    if (scl_settings()->cpu)
        scl_arch_assume_level(&cpu, scl_settings()->cpu);

    struct scl_module *module = scl_module_retain(info->module);
    key.flags |= info->mode.variant_flags & SCL_VARIANT_LINES;
    if (explains) {
        key.flags |= SCL_VARIANT_EXPLAINED;
        module = scl_sources_recompile(module);
    }
    const struct scl_bytes bitcode = scl_module_bitcode(module);
    struct scl_record job = {0};
    scl_record_add_number(&job, SCL_TAG_KIND, SCL_JOB_GENERATE);
    scl_record_add_text(&job, SCL_TAG_NAME, info->name);
    scl_record_add(&job, SCL_TAG_VARIANT, &key, sizeof key);
    scl_record_add(&job, SCL_TAG_CPU, &cpu, sizeof cpu);
    scl_record_add_number(&job, SCL_TAG_FORM, explains ? SCL_TAG_IR : form);
    scl_record_add(&job, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
    cl_int status = scl_job_run(&job, result);
    free(job.data);
    scl_module_release(module);
    return status;
}
