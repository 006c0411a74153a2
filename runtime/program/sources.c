/* Compiles a program again with debug information, and saves its sources under stable names. */
#include "runtime/program/sources.h"

#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/device/profile.h"
#include "runtime/jobs/job.h"
#include "runtime/process/folders.h"
#include "runtime/program/kernel_info.h"
#include "runtime/program/provenance.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static bool make_folder(char folder[PATH_MAX], struct scl_bytes unit)
{
    bool is_ours = scl_folders_make_private(folder);
    sprintf(folder + strlen(folder), "/%08x", (unsigned)XXH3_64bits(unit.data, unit.size));
    return is_ours;
}

/* A name comes from a binary, so it may lead anywhere. */
static bool stays_inside(const char *name)
{
    return name[0] != '/' && !strstr(name, "..");
}

static void save(const char *folder, const char *name, struct scl_bytes text)
{
    char path[PATH_MAX], draft[PATH_MAX + 16];
    if (!stays_inside(name) || snprintf(path, sizeof path, "%s/%s", folder, name) >= PATH_MAX ||
        scl_job_file_holds(path, text))
        return;
    scl_folders_make_above(path);
    snprintf(draft, sizeof draft, "%s.%d", path, gettid());
    FILE *file = fopen(draft, "we");
    bool written = file && fwrite(text.data, 1, text.size, file) == text.size;
    if (!file || fclose(file) != 0 || !written || rename(draft, path) != 0) {
        scl_log(SCL_LOG_ALWAYS, "cannot save a program's source as %s", path);
        unlink(draft);
    }
}

/* A source is named after its first kernel. */
static void choose_name(char name[NAME_MAX], const struct scl_module *module, struct scl_bytes source)
{
    const char *stem = "program";
    for (size_t i = module->kernel_count; i-- > 0;) {
        const char *kernel = module->kernels[i].name;
        if (source.data && !strpbrk(kernel, "/.=") && memmem(source.data, source.size, kernel, strlen(kernel)))
            stem = kernel;
    }
    snprintf(name, NAME_MAX, "%.100s.cl", stem);
}

/* Starts a request whose debug information puts the source in `folder`, by the name that this sets. */
static bool plan_unit(struct scl_build_request *request, const struct scl_module *module, struct scl_bytes unit,
                      const char *folder, char name[NAME_MAX])
{
    const char *obstacle =
        scl_provenance_plan(request, unit, scl_profile()->dialect, CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT);
    choose_name(name, module, scl_record_find(unit, SCL_BINARY_SOURCE));
    scl_record_add_text(&request->job, SCL_TAG_SAVED_FOLDER, folder);
    scl_record_add_text(&request->job, SCL_TAG_SAVED_NAME, name);
    return !obstacle;
}

static void save_texts(const char *folder, const char *name, struct scl_bytes job)
{
    save(folder, name, scl_record_find(job, SCL_TAG_SOURCE));
    for (const char *header; (header = scl_record_take(&job, SCL_TAG_FILE_NAME).data);)
        save(folder, header, scl_record_take(&job, SCL_TAG_FILE_TEXT));
}

static bool run_job(const struct scl_record *job, struct scl_record *result)
{
    bool succeeded = scl_job_run(job, result) == CL_SUCCESS;
    if (!succeeded)
        scl_log(SCL_LOG_ERROR, "%s", scl_record_text(scl_record_bytes(result), SCL_TAG_LOG));
    return succeeded;
}

static bool add_from_text(struct scl_record *link, const struct scl_module *module, struct scl_bytes unit)
{
    char folder[PATH_MAX] = "", name[NAME_MAX];
    bool is_source = scl_record_find(unit, SCL_BINARY_SOURCE).data, can_save = is_source && make_folder(folder, unit);
    struct scl_build_request request;
    struct scl_record result = {0};
    bool succeeded = plan_unit(&request, module, unit, folder, name) && run_job(&request.job, &result);
    if (succeeded && can_save)
        save_texts(folder, name, scl_record_bytes(&request.job));
    else if (succeeded && is_source)
        scl_log(SCL_LOG_ALWAYS, "cannot save a program's source in %s", folder);
    struct scl_bytes bitcode = scl_record_find(scl_record_bytes(&result), SCL_TAG_BITCODE);
    scl_record_add(link, SCL_TAG_BITCODE, bitcode.data, bitcode.size);
    free(result.data);
    scl_build_request_finish(&request);
    return succeeded;
}

static bool add_unit(struct scl_record *link, const struct scl_module *module, struct scl_bytes unit)
{
    struct scl_record storage = {0};
    unit = scl_provenance_recall(unit, &storage);
    struct scl_bytes lines = scl_record_find(unit, SCL_BINARY_LINES);
    if (lines.data)
        scl_record_add(link, SCL_TAG_BITCODE, lines.data, lines.size);
    bool succeeded = lines.data || (scl_provenance_has_text(unit) && add_from_text(link, module, unit));
    free(storage.data);
    return succeeded;
}

void scl_sources_write_lines(struct scl_record *out, const struct scl_module *module, struct scl_bytes provenance)
{
    char folder[sizeof SCL_SOURCES_UNSEEN "/12345678"], name[NAME_MAX];
    snprintf(folder, sizeof folder, SCL_SOURCES_UNSEEN "/%08x",
             (unsigned)XXH3_64bits(provenance.data, provenance.size));
    struct scl_build_request request;
    struct scl_record result = {0};
    plan_unit(&request, module, provenance, folder, name);
    scl_record_add_text(&request.job, SCL_TAG_STAND_IN_FOLDER, folder);
    cl_int status = scl_job_run(&request.job, &result);
    out->failed |= status == CL_OUT_OF_HOST_MEMORY;
    struct scl_bytes bitcode = scl_record_find(scl_record_bytes(&result), SCL_TAG_BITCODE);
    if (status == CL_SUCCESS)
        scl_record_add(out, SCL_BINARY_LINES, bitcode.data, bitcode.size);
    free(result.data);
    scl_build_request_finish(&request);
}

/* The description is made anew too, because Clang may number the kernels of blocks differently this time. */
struct scl_module *scl_sources_recompile(struct scl_module *module)
{
    struct scl_record link = {0}, result = {0}, stored = {0};
    scl_record_add_number(&link, SCL_TAG_KIND, SCL_JOB_LINK);
    scl_record_add_number(&link, SCL_TAG_EXECUTABLE, true);
    bool succeeded = true;
    for (struct scl_bytes provenances = module->binary.provenances, unit;
         succeeded && (unit = scl_provenance_take(&provenances)).size;)
        succeeded = add_unit(&link, module, unit);
    succeeded = succeeded && run_job(&link, &result);
    free(link.data);

    stored.failed = !succeeded;
    scl_record_append(&stored, scl_record_bytes(&module->stored));
    struct scl_module *remade = scl_module_create(stored, result);
    if (!remade) {
        scl_log(SCL_LOG_ALWAYS, "a program cannot be compiled again from its source, so its lines are not known");
        return module;
    }
    scl_module_release(module);
    return remade;
}
