/* Reads and writes ZIP archives with minizip. */
#include "tools/capture/archive.h"

#include "tools/command.h"

#include <errno.h>
#include <minizip/unzip.h>
#include <minizip/zip.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { CHUNK_BYTES = 1 << 20, LONGEST_NAME = 255, LEAST_ENTRY_BYTES = 46, MOST_DEFLATE_RATIO = 1032 };

struct scl_member {
    unz64_file_pos position;
    uint64_t bytes;
    bool has_been_read;
};

static const char *list_member(struct scl_archive *archive, size_t place, uint64_t file_bytes)
{
    struct scl_member *member = &archive->members[place];
    char name[LONGEST_NAME + 1] = "";
    unz_file_info64 info;
    if ((place ? unzGoToNextFile(archive->file) : unzGoToFirstFile(archive->file)) != UNZ_OK ||
        unzGetCurrentFileInfo64(archive->file, &info, name, LONGEST_NAME, NULL, 0, NULL, 0) != UNZ_OK ||
        unzGetFilePos64(archive->file, &member->position) != UNZ_OK || info.compressed_size > file_bytes ||
        info.uncompressed_size / MOST_DEFLATE_RATIO > info.compressed_size)
        return "its list of members is damaged";
    if (info.flag & 1)
        return "it is encrypted";
    if (json_object_get(archive->places, name))
        return "two of its members have the same name";
    member->bytes = info.uncompressed_size;
    json_object_set_new_nocheck(archive->places, name, json_integer((json_int_t)place));
    if (__builtin_add_overflow(archive->total_bytes, member->bytes, &archive->total_bytes))
        archive->total_bytes = UINT64_MAX;
    return NULL;
}

/* minizip-ng would make do with the start of an archive that has been cut short. */
static bool has_end_record(const char *path, off_t file_bytes)
{
    enum { RECORD_BYTES = 22 };
    char tail[RECORD_BYTES + UINT16_MAX]; /* A comment may follow the record. */
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_placed = fseeko(file, MAX(file_bytes - (off_t)sizeof tail, 0), SEEK_SET) == 0;
    size_t bytes = is_placed ? fread(tail, 1, sizeof tail, file) : 0;
    fclose(file);
    return bytes >= RECORD_BYTES && memmem(tail, bytes - RECORD_BYTES + 4, "PK\5\6", 4);
}

const char *scl_archive_open(struct scl_archive *archive, const char *path)
{
    *archive = (struct scl_archive){.places = json_object()};
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0)
        return strerror(errno);
    if (!S_ISREG(status.st_mode))
        return "it is not a regular file";
    unz_global_info64 info;
    archive->file = has_end_record(path, status.st_size) ? unzOpen64(path) : NULL;
    if (!archive->file || unzGetGlobalInfo64(archive->file, &info) != UNZ_OK)
        return "it is not a ZIP archive, or has been cut short";
    if (info.number_entry > (uint64_t)status.st_size / LEAST_ENTRY_BYTES)
        return "its list of members is damaged";
    archive->members = scl_command_allocate(info.number_entry * sizeof *archive->members);
    const char *fault = NULL;
    for (size_t i = 0; i < info.number_entry && !fault; i++)
        fault = list_member(archive, i, (uint64_t)status.st_size);
    return fault;
}

void scl_archive_close(struct scl_archive *archive)
{
    if (archive->file)
        unzClose(archive->file);
    json_decref(archive->places);
    free(archive->members);
}

static struct scl_member *find(const struct scl_archive *archive, const char *name)
{
    const json_t *place = json_object_get(archive->places, name);
    return place ? &archive->members[json_integer_value(place)] : NULL;
}

bool scl_archive_measure(const struct scl_archive *archive, const char *name, uint64_t *bytes)
{
    const struct scl_member *member = find(archive, name);
    *bytes = member ? member->bytes : 0;
    return member != NULL;
}

const char *scl_archive_read(struct scl_archive *archive, const char *name, char *to)
{
    struct scl_member *member = find(archive, name);
    if (member->has_been_read)
        return "is named twice in the manifest";
    member->has_been_read = true;
    if (unzGoToFilePos64(archive->file, &member->position) != UNZ_OK || unzOpenCurrentFile(archive->file) != UNZ_OK)
        return "is damaged, or is neither stored nor deflated";
    uint64_t done = 0;
    for (int count = 1; count > 0 && done < member->bytes; done += (uint64_t)MAX(count, 0))
        count = unzReadCurrentFile(archive->file, to + done, (unsigned)MIN(member->bytes - done, CHUNK_BYTES));
    bool is_sound = unzCloseCurrentFile(archive->file) == UNZ_OK;
    return done < member->bytes ? "is damaged: it cannot be unpacked"
           : !is_sound          ? "is damaged: its checksum is wrong"
                                : NULL;
}

void scl_archive_abandon(struct scl_archive_draft *draft)
{
    if (draft->file)
        zipClose(draft->file, NULL);
    unlink(draft->draft_path);
    free(draft->draft_path);
}

static void check(struct scl_archive_draft *draft, bool is_written)
{
    int error = errno;
    if (is_written)
        return;
    scl_archive_abandon(draft);
    scl_command_fail("cannot write %s: %s", draft->path, strerror(error));
}

struct scl_archive_draft scl_archive_begin(const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        scl_command_fail("cannot write %s: it is not a regular file", path);
    struct scl_archive_draft draft = {path, .draft_path = scl_command_format("%s.XXXXXX", path)};
    int file = mkstemp(draft.draft_path);
    if (file < 0)
        scl_command_fail("cannot write %s: %s", path, strerror(errno));
    close(file);
    draft.file = zipOpen64(draft.draft_path, APPEND_STATUS_CREATE);
    check(&draft, draft.file);
    return draft;
}

void scl_archive_add(struct scl_archive_draft *draft, const char *name, struct scl_bytes contents)
{
    enum { MADE_ON_UNIX = 3 << 8 | 45, MODE_SHIFT = 16 };
    struct tm now;
    localtime_r(&(time_t){time(NULL)}, &now);
    const zip_fileinfo info = {{now.tm_sec, now.tm_min, now.tm_hour, now.tm_mday, now.tm_mon, now.tm_year},
                               .external_fa = (uLong)(S_IFREG | S_IRUSR | S_IWUSR) << MODE_SHIFT};
    check(draft, zipOpenNewFileInZip4_64(draft->file, name, &info, NULL, 0, NULL, 0, NULL, Z_DEFLATED, Z_BEST_SPEED,
                                         false, -MAX_WBITS, DEF_MEM_LEVEL, Z_DEFAULT_STRATEGY, NULL, 0, MADE_ON_UNIX, 0,
                                         contents.size > INT32_MAX) == ZIP_OK);
    for (size_t done = 0; done < contents.size; done += CHUNK_BYTES)
        check(draft, zipWriteInFileInZip(draft->file, contents.data + done,
                                         (unsigned)MIN(contents.size - done, CHUNK_BYTES)) == ZIP_OK);
    check(draft, zipCloseFileInZip(draft->file) == ZIP_OK);
}

void scl_archive_commit(struct scl_archive_draft *draft)
{
    int result = zipClose(draft->file, NULL);
    draft->file = NULL;
    check(draft, result == ZIP_OK && rename(draft->draft_path, draft->path) == 0);
    free(draft->draft_path);
}
