/* The record of a run in progress, from which it resumes. */
#include "tools/cts/journal.h"

#include "tools/command.h"
#include "tools/cts/results.h"
#include "tools/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

/* The newline comes first, so that a line torn by a crash does not spoil the next. */
static void append(struct scl_journal *journal, const json_t *value)
{
    if (dprintf(journal->file, "\n") < 0 || json_dumpfd(value, journal->file, JSON_COMPACT) != 0 ||
        fdatasync(journal->file) != 0)
        scl_command_fail("cannot write %s: %s", journal->path, strerror(errno));
}

static void check_identity(const struct scl_journal *journal, json_t *found, json_t *identity)
{
    const char *key;
    json_t *value;
    json_object_foreach (identity, key, value) {
        if (!json_equal(value, json_object_get(found, key)))
            scl_command_fail("%s is from an interrupted run that differs in '%s'. Resume that run, choose another "
                             "--out, or discard it with --fresh",
                             journal->path, key);
    }
}

/* Returns false if the journal holds no run. */
static bool read_entries(struct scl_journal *journal, json_t *identity)
{
    FILE *file = fopen(journal->path, "re");
    if (!file)
        scl_command_fail("cannot read %s: %s", journal->path, strerror(errno));
    bool has_run = false;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) >= 0;) {
        json_t *value = json_loads(line, 0, NULL);
        if (value && !has_run)
            check_identity(journal, value, identity);
        else if (scl_outcome_of(value) < SCL_NOT_RUN)
            json_object_set(journal->entries, scl_text_of(value, "name"), value);
        has_run |= value != NULL;
    }
    free(line);
    fclose(file);
    return has_run;
}

void scl_journal_open(struct scl_journal *journal, const char *folder, json_t *identity, bool fresh)
{
    journal->path = scl_command_format("%s/journal", folder);
    journal->entries = json_object();
    journal->file = open(journal->path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (journal->file >= 0 && flock(journal->file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        scl_command_fail("another run is using %s; choose another --out", folder);
    if (journal->file < 0 || (fresh && ftruncate(journal->file, 0) != 0))
        scl_command_fail("cannot write %s: %s", journal->path, strerror(errno));
    if (!read_entries(journal, identity))
        append(journal, identity);
}

void scl_journal_add(struct scl_journal *journal, json_t *test)
{
    append(journal, test);
    json_object_set_new(journal->entries, scl_text_of(test, "name"), test);
}

void scl_journal_remove(struct scl_journal *journal)
{
    unlink(journal->path);
    close(journal->file);
}
