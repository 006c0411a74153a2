/* Keeps the cache within its size. */
#include "runtime/cache/trim.h"

#include "runtime/cache/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct file {
    const char *name;
    int64_t used_ns;
    uint64_t bytes;
};

static int is_entry(const struct dirent *file)
{
    return scl_cache_is_entry(file->d_name);
}

static int newest_first(const void *left, const void *right)
{
    const struct file *a = left, *b = right;
    return (a->used_ns < b->used_ns) - (a->used_ns > b->used_ns);
}

static void remove_oldest(int folder, struct dirent **names, size_t count, uint64_t limit_bytes)
{
    struct file *files = calloc(count, sizeof *files);
    if (!files)
        return;
    for (size_t i = 0; i < count; i++) {
        struct stat status = {0};
        fstatat(folder, names[i]->d_name, &status, AT_SYMLINK_NOFOLLOW);
        files[i] = (struct file){names[i]->d_name, status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec,
                                 (uint64_t)status.st_blocks * 512};
    }
    qsort(files, count, sizeof *files, newest_first);
    uint64_t total_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        total_bytes += files[i].bytes;
        if (total_bytes > limit_bytes)
            unlinkat(folder, files[i].name, 0);
    }
    free(files);
}

void scl_trim_shard(int shard, uint64_t limit_bytes)
{
    int folder = openat(shard, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return;
    struct dirent **names = NULL;
    int count = scandirat(folder, ".", &names, is_entry, NULL);
    if (count > 0)
        remove_oldest(folder, names, (size_t)count, limit_bytes);
    for (int i = 0; i < count; i++)
        free(names[i]);
    free(names);
    close(folder);
}
