/* Picks the launches that are to be captured, and leaves them in the command's folder.
 *
 * A *snapshot* is a launch with a copy of its memory. It is saved before the launch runs, so that one which ends the
 * process is not lost. For the checker each launch gets one, which is saved only at its first error.
 */
#include "runtime/capture/capturer.h"

#include "runtime/capture/description.h"
#include "runtime/process/exchange.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <unistd.h>

struct scl_snapshot {
    const struct scl_module *module; /* The launch holds it. */
    struct scl_blocks blocks;
    struct scl_record description;
    pthread_mutex_t lock; /* Guards the next two. */
    uint64_t number;      /* 0 until it is saved. */
    bool is_whole;
};

static struct scl_capture_control *control; /* Set once, as is the next. */
static struct scl_record settings;

static bool write_file(uint64_t number, size_t block, const char *ending, const char *data, size_t bytes)
{
    char *path;
    if (asprintf(&path, SCL_CAPTURE_FILE, scl_settings()->captures, number, block, ending) < 0)
        path = NULL;
    FILE *file = path ? fopen(path, "wxe") : NULL;
    bool is_written = file && fwrite(data, 1, bytes, file) == bytes;
    is_written = file && fclose(file) == 0 && is_written;
    if (!is_written)
        control->error = errno;
    free(path);
    return is_written;
}

static void save(struct scl_snapshot *snapshot)
{
    struct scl_record *description = &snapshot->description;
    scl_record_append(description, scl_record_bytes(&settings));
    scl_description_add_program(description, snapshot->module);
    scl_record_add_number(description, SCL_CAPTURE_END, 1);
    uint64_t number = snapshot->number = ++control->saved_count;
    bool is_whole = !description->failed && !settings.failed;
    if (!is_whole)
        control->error = ENOMEM;
    for (size_t i = 0; is_whole && i < snapshot->blocks.count; i++) {
        const struct scl_block *block = &snapshot->blocks.list[i];
        is_whole = (!block->before || write_file(number, i, SCL_CAPTURE_BEFORE, block->before, block->facts.bytes)) &&
                   (!block->unset || write_file(number, i, SCL_CAPTURE_UNSET, block->unset, block->facts.bytes));
    }
    snapshot->is_whole = is_whole && write_file(number, 0, SCL_CAPTURE_LAUNCH, description->data, description->size);
}

static uint64_t keep(struct scl_snapshot *snapshot)
{
    pthread_mutex_lock(&snapshot->lock);
    if (!snapshot->number)
        save(snapshot);
    pthread_mutex_unlock(&snapshot->lock);
    return snapshot->number;
}

static bool save_change(uint64_t number, size_t place, const struct scl_block *block)
{
    char *after = scl_blocks_copy(block);
    if (!after)
        control->error = ENOMEM;
    bool is_saved = after && (memcmp(after, block->before, block->facts.bytes) == 0 ||
                              write_file(number, place, SCL_CAPTURE_AFTER, after, block->facts.bytes));
    free(after);
    return is_saved;
}

static void end(struct scl_snapshot *snapshot, bool has_succeeded)
{
    bool has_outputs = has_succeeded && snapshot->is_whole;
    for (size_t i = 0; has_outputs && i < snapshot->blocks.count; i++)
        has_outputs = !snapshot->blocks.list[i].before || save_change(snapshot->number, i, &snapshot->blocks.list[i]);
    if (has_outputs)
        write_file(snapshot->number, 0, SCL_CAPTURE_FINISHED, "", 0);
    scl_blocks_finish(&snapshot->blocks);
    free(snapshot->description.data);
    free(snapshot);
}

/* A screen reports no error. Where it suspects one, it undoes its writes, and the launch begins again. */
static bool is_wanted(const struct scl_captured_launch *launch)
{
    const struct scl_kernel_info *info = launch->info;
    if (!control->wanted)
        return info->mode.is_observed && !info->mode.is_screen;
    if (launch->follows_screen)
        return false;
    struct scl_launched_kernel *kernel =
        scl_exchange_find(control->kernels, SCL_CAPTURE_KERNEL_SLOTS, sizeof *kernel, 0, info->name);
    kernel->launch_count++;
    return fnmatch(control->pattern, info->name, FNM_EXTMATCH) == 0 && ++control->match_count == control->wanted;
}

static struct scl_snapshot *begin(const struct scl_captured_launch *launch, bool *runs_alone)
{
    if (!is_wanted(launch))
        return NULL;
    struct scl_snapshot *snapshot = malloc(sizeof *snapshot);
    if (snapshot)
        *snapshot = (struct scl_snapshot){launch->info->module, .lock = PTHREAD_MUTEX_INITIALIZER};
    if (!snapshot || !scl_blocks_gather(&snapshot->blocks, launch)) {
        control->error = ENOMEM;
        if (snapshot)
            end(snapshot, false);
        return NULL;
    }
    scl_description_add_launch(&snapshot->description, launch, &snapshot->blocks);
    /* Threads would make atomic operations in an order that no replay could repeat. */
    *runs_alone = control->wanted && launch->shares_words;
    scl_record_add_number(&snapshot->description, SCL_CAPTURE_ONE_THREAD, *runs_alone);
    if (control->wanted)
        keep(snapshot);
    return snapshot;
}

void scl_capturer_attach(void)
{
    static const struct scl_launch_capturer capturer = {begin, keep, end};
    const char *folder = scl_settings()->captures;
    control = folder ? scl_exchange_map(folder, SCL_CAPTURE_CONTROL, sizeof *control) : NULL;
    if (!control)
        return;
    scl_description_add_settings(&settings);
    scl_launch_capturer = &capturer;
}
