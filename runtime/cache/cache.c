/* Reads and writes the entries of the disk cache. */
#include "runtime/cache/cache.h"

#include "runtime/cache/trim.h"
#include "runtime/log.h"
#include "runtime/settings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DEFAULT_LIMIT_MIB = 1024, BLOCK_BYTES = 4096, REFRESH_SECONDS = 3600 };

struct entry_header {
    struct scl_cache_key key;
    uint64_t checksum;
};

struct entry_name {
    char shard[2];
    char path[sizeof "s/" + SCL_CACHE_KEY_DIGITS];
};

struct scl_cache_key scl_cache_key(struct scl_bytes question, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(question.data, question.size, seed);
    return (struct scl_cache_key){hash.high64, hash.low64};
}

static struct entry_name name_of(struct scl_cache_key key)
{
    struct entry_name name = {{"0123456789abcdef"[key.high >> 60]}, ""};
    snprintf(name.path, sizeof name.path, "%c/%016" PRIx64 "%016" PRIx64, name.shard[0], key.high, key.low);
    return name;
}

/* Entries become running code, so nobody else may be able to write them. */
static bool is_private(const struct stat *status)
{
    return (status->st_uid == geteuid() || status->st_uid == 0) && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static void make_folders(const char *folder)
{
    char *path = strdup(folder);
    for (char *slash = path; slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    free(path);
    mkdir(folder, 0700);
}

/* The descriptor is not kept between uses: applications close descriptors that they did not open. */
static int open_root(bool create)
{
    const char *folder = scl_settings()->cache_folder;
    if (!folder)
        return -1;
    int root = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (root < 0 && errno == ENOENT && create) {
        make_folders(folder);
        root = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    }
    struct stat status;
    if (root < 0 || (fstat(root, &status) == 0 && is_private(&status)))
        return root;
    scl_log(SCL_LOG_INFO, "the cache is not used, because other users can write to %s", folder);
    close(root);
    return -1;
}

static bool read_entry(int file, struct scl_cache_key key, struct scl_record *answer)
{
    struct stat status;
    struct entry_header header;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || !is_private(&status) ||
        (size_t)status.st_size < sizeof header)
        return false;
    size_t bytes = (size_t)status.st_size - sizeof header;
    const struct iovec parts[] = {{&header, sizeof header}, {scl_record_extend(answer, bytes), bytes}};
    if (answer->failed || readv(file, parts, 2) != status.st_size || memcmp(&header.key, &key, sizeof key) != 0 ||
        header.checksum != XXH3_64bits(answer->data, bytes))
        return false;
    /* Trimming goes by this time. */
    if (time(NULL) - status.st_mtime > REFRESH_SECONDS)
        futimens(file, NULL);
    return true;
}

bool scl_cache_read(struct scl_cache_key key, struct scl_record *answer)
{
    int root = open_root(false);
    if (root < 0)
        return false;
    struct entry_name name = name_of(key);
    int file = openat(root, name.path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(root);
    if (file < 0)
        return false;
    bool found = read_entry(file, key, answer);
    close(file);
    return found;
}

static void write_entry(int root, struct scl_cache_key key, struct scl_bytes answer)
{
    static atomic_uint write_count; /* Only makes names differ. */
    struct entry_name name = name_of(key);
    char draft[sizeof name.path + 32];
    snprintf(draft, sizeof draft, "%s.%d.%u", name.path, getpid(), atomic_fetch_add(&write_count, 1));

    const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    int file = openat(root, draft, flags, 0600);
    if (file < 0 && errno == ENOENT) {
        mkdirat(root, name.shard, 0700);
        file = openat(root, draft, flags, 0600);
    }
    if (file < 0)
        return;
    struct entry_header header = {key, XXH3_64bits(answer.data, answer.size)};
    const struct iovec parts[] = {{&header, sizeof header}, {(void *)answer.data, answer.size}};
    bool whole = writev(file, parts, 2) == (ssize_t)(sizeof header + answer.size);
    if (close(file) != 0 || !whole || renameat(root, draft, root, name.path) != 0)
        unlinkat(root, draft, 0);
}

void scl_cache_write(struct scl_cache_key key, struct scl_bytes answer)
{
    uint64_t limit_mib = scl_settings()->cache_mib ? scl_settings()->cache_mib : DEFAULT_LIMIT_MIB;
    uint64_t shard_bytes = (limit_mib << 20) / SCL_CACHE_SHARDS, entry_bytes = answer.size + BLOCK_BYTES;
    /* Writing past the process's limit would raise SIGXFSZ. */
    struct rlimit file_limit;
    if (entry_bytes > shard_bytes || (getrlimit(RLIMIT_FSIZE, &file_limit) == 0 && entry_bytes > file_limit.rlim_cur))
        return;
    int root = open_root(true);
    if (root < 0)
        return;
    write_entry(root, key, answer);

    /* No count is shared between processes. The key serves as a die instead: on average a shard is trimmed each time
     * that a 32nd of it has been written, to a size that leaves room for eight such spells. */
    if (key.low % (shard_bytes / 32) < entry_bytes) {
        struct entry_name name = name_of(key);
        scl_trim_shard(root, name.shard, shard_bytes / 4 * 3);
    }
    close(root);
}
