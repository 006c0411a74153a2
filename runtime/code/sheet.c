/* Writes a variant's sheet, and copies of the texts that it names: those may be gone before the command reads it. */
#include "runtime/code/sheet.h"

#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/diagnose/profiler/sampling.h"
#include "runtime/program/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Returns what names the copy. Files of one name and text share it, such as a source that is built with many options.
 */
static uint64_t copy_text(const struct scl_module *module, const char *file)
{
    char *text = scl_lines_read_file(module, file), *path;
    const char *name = text ? basename(file) : file;
    uint64_t hash = XXH3_64bits_withSeed(name, strlen(name), text ? XXH3_64bits(text, strlen(text)) : 0);
    if (text && asprintf(&path, SCL_SHEET_TEXT_FILE, scl_settings()->samples, hash) >= 0) {
        FILE *copy = fopen(path, "wxe");
        if (copy) {
            fputs(text, copy);
            fclose(copy);
        }
        free(path);
    }
    free(text);
    return hash;
}

/* The sheet's zeros are written too, since a hole that a full disk cannot fill would end the process. */
static void describe(struct scl_record *file, const struct scl_variant *variant, struct scl_bytes result,
                     size_t sheet_bytes)
{
    struct scl_sheet *sheet = (struct scl_sheet *)scl_record_extend(file, sheet_bytes);
    if (sheet) {
        memset(sheet, 0, sheet_bytes);
        sheet->place_count = scl_record_count(result, SCL_TAG_LINE_PLACE);
    }
    const struct scl_account *account =
        scl_accounts_find_kernel(variant->info->module->digest.low, variant->info->name);
    scl_record_add_number(file, SCL_SHEET_ACCOUNT, (uint64_t)(account - scl_profiler->accounts));
    scl_record_add_number(file, SCL_SHEET_IS_OPTIMISED, !!(variant->key.flags & SCL_VARIANT_OPTIMISED));
    for (struct scl_record_field field; scl_record_next(&result, &field);) {
        if (field.tag == SCL_TAG_LINE_FILE || field.tag == SCL_TAG_LINE_PLACE || field.tag == SCL_TAG_LINE_REMARK ||
            field.tag == SCL_TAG_NAME)
            scl_record_add(file, field.tag, field.bytes.data, field.bytes.size);
        if (field.tag == SCL_TAG_LINE_FILE)
            scl_record_add_number(file, SCL_SHEET_TEXT, copy_text(variant->info->module, field.bytes.data));
    }
    scl_record_add_number(file, SCL_SHEET_END, 1);
}

/* Returns MAP_FAILED, with errno set, if it cannot. */
static void *write_and_map(struct scl_bytes contents, size_t sheet_bytes)
{
    char *path;
    if (asprintf(&path, "%s/" SCL_SHEET_PREFIX "XXXXXX", scl_settings()->samples) < 0)
        return MAP_FAILED;
    int file = mkostemp(path, O_CLOEXEC);
    free(path);
    if (file < 0)
        return MAP_FAILED;
    errno = ENOSPC;
    void *mapping = write(file, contents.data, contents.size) == (ssize_t)contents.size
                        ? mmap(NULL, sheet_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                        : MAP_FAILED;
    close(file);
    return mapping;
}

void scl_sheet_create(struct scl_variant *variant, struct scl_bytes result)
{
    struct scl_bytes rows = scl_record_find(result, SCL_TAG_LINE_ROWS);
    if (!rows.size)
        return;
    size_t sheet_bytes =
        sizeof(struct scl_sheet) + scl_record_count(result, SCL_TAG_LINE_PLACE) * sizeof(struct scl_sheet_place);
    struct scl_record file = {0};
    describe(&file, variant, result, sheet_bytes);
    struct scl_sampled_code *code = file.failed ? NULL : malloc(sizeof *code + rows.size);
    void *sheet = code ? write_and_map(scl_record_bytes(&file), sheet_bytes) : MAP_FAILED;
    if (sheet == MAP_FAILED) {
        scl_profiler->error = code ? errno : ENOMEM;
        free(code);
    } else {
        *code = (struct scl_sampled_code){sheet, sheet_bytes, (uintptr_t)variant->loaded.entry,
                                          rows.size / sizeof *code->rows};
        memcpy(code->rows, rows.data, rows.size);
        variant->loaded.sampled = code;
    }
    free(file.data);
}
