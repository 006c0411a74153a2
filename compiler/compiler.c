/* The compiler's entry point: runs one job in a unit of its own. */
#include "abi/job.h"

#include "compiler/bridge/paths.h"
#include "compiler/bridge/recovery.h"
#include "compiler/frontend/frontend.h"
#include "compiler/pipeline/generate.h"
#include "compiler/pipeline/memo.h"
#include "compiler/spirv/spirv.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/IRReader.h>

struct job {
    struct scl_bytes fields;
    struct scl_record *result;
    struct scl_unit unit;
    bool succeeded;
    struct scl_memo_lookup memo;
    /* Held here, so that what they collected is delivered even if the job is abandoned. */
    struct text {
        FILE *stream;
        char *data;
        size_t size;
    } remarks, plan, dump;
};

static void add_buffer(struct scl_record *result, enum scl_tag tag, LLVMMemoryBufferRef buffer)
{
    scl_record_add(result, tag, LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
    LLVMDisposeMemoryBuffer(buffer);
}

static bool deliver_program(struct job *job)
{
    if (scl_record_number(job->fields, SCL_TAG_EXECUTABLE) &&
        !scl_describe_program(&job->unit, job->fields, job->result))
        return false;
    const char *stand_in = scl_record_find(job->fields, SCL_TAG_STAND_IN_FOLDER).data;
    if (stand_in && scl_paths_hide(job->unit.module, stand_in)) {
        add_buffer(job->result, SCL_TAG_BITCODE, LLVMWriteBitcodeToMemoryBuffer(job->unit.module));
        return true;
    }
    /* A lone input stays the same bytes, so that a program loaded from its binary finds its code in the cache. */
    if (scl_record_count(job->fields, SCL_TAG_BITCODE) == 1 && !job->unit.is_rewritten) {
        struct scl_bytes bitcode = scl_record_find(job->fields, SCL_TAG_BITCODE);
        scl_record_add(job->result, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
    } else {
        add_buffer(job->result, SCL_TAG_BITCODE, LLVMWriteBitcodeToMemoryBuffer(job->unit.module));
    }
    return true;
}

static FILE *open_text(struct text *text)
{
    text->stream = open_memstream(&text->data, &text->size);
    if (!text->stream)
        scl_recovery_abandon("out of memory");
    return text->stream;
}

static void deliver_text(struct text *text, struct scl_record *result, enum scl_tag tag)
{
    if (text->stream && fclose(text->stream) == 0)
        scl_record_add(result, tag, text->data, text->size);
    free(text->data);
}

static bool read_module(struct scl_unit *unit, struct scl_bytes fields)
{
    struct scl_bytes text = scl_record_find(fields, SCL_TAG_IR);
    struct scl_bytes bytes = text.data ? text : scl_record_find(fields, SCL_TAG_BITCODE);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bytes.data, bytes.size, "program", false);
    if (!text.data)
        return !LLVMGetBitcodeModuleInContext2(unit->context, buffer, &unit->module);
    char *complaint = NULL;
    bool is_read = !LLVMParseIRInContext2(unit->context, buffer, &unit->module, &complaint) ||
                   scl_unit_error(unit, "%s", complaint);
    LLVMDisposeMessage(complaint);
    LLVMDisposeMemoryBuffer(buffer);
    return is_read;
}

static bool generate(struct job *job)
{
    struct scl_unit *unit = &job->unit;
    const struct scl_variant_key *variant = (const void *)scl_record_find(job->fields, SCL_TAG_VARIANT).data;
    struct scl_rivals rivals = {0};
    const struct scl_generation generation = {
        .kernel = scl_record_text(job->fields, SCL_TAG_NAME),
        .variant = variant,
        .cpu = (const void *)scl_record_find(job->fields, SCL_TAG_CPU).data,
        .form = (enum scl_tag)scl_record_number(job->fields, SCL_TAG_FORM),
        .remarks = open_text(&job->remarks),
        .plan = variant->flags & SCL_VARIANT_EXPLAINED ? open_text(&job->plan) : NULL,
        .dump = scl_record_number(job->fields, SCL_TAG_DUMP) ? open_text(&job->dump) : NULL,
        .lines = job->result,
        .rivals = &rivals,
        .memo = &job->memo,
        .verifies = scl_record_number(job->fields, SCL_TAG_VERIFY),
        .tested_step = scl_record_find(job->fields, SCL_TAG_STEP).data,
        .skipped_step = scl_record_text(job->fields, SCL_TAG_SKIP),
        .starts_at_tested_step = scl_record_count(job->fields, SCL_TAG_IR),
    };
    LLVMContextSetDiscardValueNames(unit->context, !generation.dump);
    if (!read_module(unit, job->fields))
        return false;
    LLVMMemoryBufferRef object = scl_generate(unit, &generation);
    if (object)
        add_buffer(job->result, generation.form ? generation.form : SCL_TAG_OBJECT, object);
    scl_record_add(job->result, SCL_TAG_RIVALS, &rivals, sizeof rivals);
    return object != NULL;
}

static void warn_of_foreign_options(const struct job *job)
{
    struct scl_bytes rest = job->fields;
    for (const char *option; (option = scl_record_take(&rest, SCL_TAG_OPTION).data);)
        if (strcmp(option, "-w") == 0)
            return;
    rest = job->fields;
    for (const char *option; (option = scl_record_take(&rest, SCL_TAG_FOREIGN_OPTION).data);)
        fprintf(job->unit.log, "warning: the option %s is for another driver, and has no effect\n", option);
}

static void run(void *argument)
{
    struct job *job = argument;
    if (!scl_unit_init(&job->unit))
        scl_recovery_abandon("out of memory");
    job->unit.withheld = scl_record_number(job->fields, SCL_TAG_WITHHELD);
    warn_of_foreign_options(job);
    switch (scl_record_number(job->fields, SCL_TAG_KIND)) {
    case SCL_JOB_COMPILE:
        job->succeeded = scl_compile_source(&job->unit, job->fields, job->result) && deliver_program(job);
        break;
    case SCL_JOB_LINK:
        job->succeeded = scl_link_programs(&job->unit, job->fields) && deliver_program(job);
        break;
    case SCL_JOB_READ_IL:
        job->succeeded = scl_spirv_read(&job->unit, job->fields) && deliver_program(job);
        break;
    case SCL_JOB_GENERATE:
        job->succeeded = generate(job);
        break;
    default:
        scl_unit_error(&job->unit, "the compiler does not know this kind of job");
    }
}

void scl_compiler_run(struct scl_bytes fields, struct scl_record *result)
{
    struct job job = {.fields = fields, .result = result};
    char reason[512];
    bool finished = scl_recovery_run(run, &job, reason, sizeof reason);

    if (job.unit.log) {
        if (!finished)
            scl_unit_error(&job.unit, "the compiler gave up: %s", reason);
        fflush(job.unit.log);
        scl_record_add(result, SCL_TAG_LOG, job.unit.log_text, job.unit.log_bytes);
    }
    deliver_text(&job.remarks, result, SCL_TAG_REMARKS);
    deliver_text(&job.plan, result, SCL_TAG_PLAN);
    deliver_text(&job.dump, result, SCL_TAG_DUMP);
    scl_record_add_number(result, SCL_TAG_SUCCEEDED, job.succeeded);
    if (job.unit.has_taken_liberty)
        scl_record_add_number(result, SCL_TAG_TOOK_LIBERTY, 1);
    if (!finished)
        scl_record_add_number(result, SCL_TAG_ABANDONED, 1);
    if (!finished && strcmp(reason, "out of memory") == 0)
        scl_record_add_number(result, SCL_TAG_SHORTAGE, 1);
    if (job.memo.found.size) {
        free(result->data);
        *result = job.memo.found;
        scl_record_add_number(result, SCL_TAG_RECALLED, 1);
    } else if (job.succeeded && !result->failed) {
        scl_memo_add(&job.memo, scl_record_bytes(result));
    }

    /* An abandoned job leaves LLVM's objects half changed, so its context is leaked rather than destroyed. */
    if (finished) {
        scl_unit_finish(&job.unit);
    } else if (job.unit.log) {
        fclose(job.unit.log);
        free(job.unit.log_text);
    }
}
