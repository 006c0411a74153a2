/* Reads and writes the entries of the disk cache. */
#include "runtime/cache/cache.h"

#include "runtime/base/clock.h"
#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/cache/trim.h"
#include "runtime/process/folders.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { DEFAULT_LIMIT_MIB = 1024, BLOCK_BYTES = 4096, REFRESH_SECONDS = 3600 };

/* Whoever has a claim may be stopped in a debugger, so others wait for it only so long. */
enum { PATIENCE_MS = 20000, POLL_NS = 1000000 };

struct entry_header {
    struct scl_cache_key key;
    uint64_t checksum;
};

struct entry_name {
    char shard[2];
    char entry[SCL_CACHE_KEY_DIGITS + 1];
    char draft[SCL_CACHE_KEY_DIGITS + sizeof ".draft"];
};

struct scl_cache_key scl_cache_key(struct scl_bytes question, uint64_t seed)
{
    XXH128_hash_t hash = XXH3_128bits_withSeed(question.data, question.size, seed);
    return (struct scl_cache_key){hash.high64, hash.low64};
}

static struct entry_name name_of(struct scl_cache_key key)
{
    struct entry_name name;
    snprintf(name.entry, sizeof name.entry, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
    snprintf(name.shard, sizeof name.shard, "%c", name.entry[0]);
    snprintf(name.draft, sizeof name.draft, "%s.draft", name.entry);
    return name;
}

/* Entries become running code, so nobody else may be able to write them. */
static bool is_private(const struct stat *status)
{
    return (status->st_uid == geteuid() || status->st_uid == 0) && !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static int keep_if_private(int folder)
{
    struct stat status;
    if (folder < 0 || (fstat(folder, &status) == 0 && is_private(&status)))
        return folder;
    scl_log(SCL_LOG_INFO, "the cache is not used, because other users can write to %s or a folder in it",
            scl_settings()->cache_folder);
    close(folder);
    return -1;
}

/* The descriptor is not kept between jobs: applications close descriptors that they did not open. */
static int open_shard(const char *name, bool create)
{
    const char *folder = scl_settings()->cache_folder;
    if (!folder)
        return -1;
    const int flags = O_PATH | O_DIRECTORY | O_CLOEXEC;
    int root = open(folder, flags);
    if (root < 0 && errno == ENOENT && create) {
        scl_folders_make_above(folder);
        mkdir(folder, 0700);
        root = open(folder, flags);
    }
    if (keep_if_private(root) < 0)
        return -1;
    if (create)
        mkdirat(root, name, 0700);
    int shard = openat(root, name, flags);
    close(root);
    return keep_if_private(shard);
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
    struct entry_name name = name_of(key);
    int shard = open_shard(name.shard, false);
    if (shard < 0)
        return false;
    int file = openat(shard, name.entry, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    close(shard);
    if (file < 0)
        return false;
    bool found = read_entry(file, key, answer);
    close(file);
    return found;
}

/* The lock ends with its process, however that ends. Where the file system has no locks, each process goes ahead, and
 * the checksum catches any mixture. */
static bool try_lock(int file)
{
    return flock(file, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

/* Whether the file is fit to write, and has not been renamed or removed by whoever had the lock before. */
static bool is_draft(int file, int shard, const char *name)
{
    struct stat opened, named;
    return fstat(file, &opened) == 0 && fstatat(shard, name, &named, AT_SYMLINK_NOFOLLOW) == 0 &&
           opened.st_ino == named.st_ino && S_ISREG(opened.st_mode) && is_private(&opened);
}

/* A forked child shares the lock, so closing alone might not end it. */
static void close_draft(int file)
{
    flock(file, LOCK_UN);
    close(file);
}

/* Returns the locked draft, or -1. */
static int lock_draft(int shard, const char *name, unsigned patience_ms)
{
    int file = openat(shard, name, O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    if (file < 0)
        return -1;
    uint64_t end_ns = scl_clock_now_ns() + (uint64_t)patience_ms * 1000000;
    bool locked;
    while (!(locked = try_lock(file)) && scl_clock_now_ns() < end_ns)
        nanosleep(&(struct timespec){.tv_nsec = POLL_NS}, NULL);
    if (locked && is_draft(file, shard, name))
        return file;
    close_draft(file);
    return -1;
}

static void identify(int file, uint64_t id[2])
{
    struct stat status;
    bool is_open = file >= 0 && fstat(file, &status) == 0;
    id[0] = is_open ? status.st_dev : 0;
    id[1] = is_open ? status.st_ino : 0;
}

/* A job in the background may outlast the descriptor, if the application closes them all, and its number may be reused.
 */
static int if_still_ours(int file, const uint64_t id[2])
{
    uint64_t now[2];
    identify(file, now);
    return memcmp(now, id, sizeof now) == 0 ? file : -1;
}

static void stake(struct scl_cache_claim *claim, struct scl_cache_key key, unsigned patience_ms)
{
    struct entry_name name = name_of(key);
    *claim = (struct scl_cache_claim){key, open_shard(name.shard, true), .draft = -1};
    if (claim->shard >= 0)
        claim->draft = lock_draft(claim->shard, name.draft, patience_ms);
    identify(claim->shard, claim->shard_id);
    identify(claim->draft, claim->draft_id);
}

void scl_cache_claim(struct scl_cache_claim *claim, struct scl_cache_key key)
{
    stake(claim, key, PATIENCE_MS);
}

static uint64_t shard_limit_bytes(void)
{
    uint64_t limit_mib = scl_settings()->cache_mib ? scl_settings()->cache_mib : DEFAULT_LIMIT_MIB;
    return (limit_mib << 20) / SCL_CACHE_SHARDS;
}

static bool write_draft(const struct scl_cache_claim *claim, struct scl_bytes answer)
{
    uint64_t entry_bytes = answer.size + BLOCK_BYTES;
    /* Writing past the process's limit would raise SIGXFSZ. */
    struct rlimit file_limit;
    if (entry_bytes > shard_limit_bytes() ||
        (getrlimit(RLIMIT_FSIZE, &file_limit) == 0 && entry_bytes > file_limit.rlim_cur))
        return false;
    struct entry_header header = {claim->key, XXH3_64bits(answer.data, answer.size)};
    const struct iovec parts[] = {{&header, sizeof header}, {(void *)answer.data, answer.size}};
    ssize_t bytes = (ssize_t)(sizeof header + answer.size);
    /* A writer that was killed may have left more. */
    return writev(claim->draft, parts, 2) == bytes && ftruncate(claim->draft, bytes) == 0;
}

/* No count is shared between processes. The key serves as a die instead: on average a shard is trimmed each time that
 * a 32nd of it has been written, to a size that leaves room for eight such spells. */
static void trim_by_chance(const struct scl_cache_claim *claim, size_t answer_bytes)
{
    if (claim->key.low % (shard_limit_bytes() / 32) < answer_bytes + BLOCK_BYTES)
        scl_trim_shard(claim->shard, shard_limit_bytes() / 4 * 3);
}

/* A rename over an old entry would make ext4 start writing to the disk, which takes four times as long. */
static bool install(int shard, const struct entry_name *name)
{
    if (renameat2(shard, name->draft, shard, name->entry, RENAME_EXCHANGE) != 0)
        return renameat(shard, name->draft, shard, name->entry) == 0;
    unlinkat(shard, name->draft, 0);
    return true;
}

void scl_cache_settle(struct scl_cache_claim *claim, struct scl_bytes answer)
{
    claim->shard = if_still_ours(claim->shard, claim->shard_id);
    claim->draft = if_still_ours(claim->draft, claim->draft_id);
    if (claim->shard < 0 && claim->draft >= 0)
        close_draft(claim->draft);
    if (claim->shard < 0)
        return;
    struct entry_name name = name_of(claim->key);
    if (claim->draft < 0 && answer.data)
        claim->draft = lock_draft(claim->shard, name.draft, 0);
    if (claim->draft >= 0) {
        bool written = answer.data && write_draft(claim, answer) && install(claim->shard, &name);
        if (!written)
            unlinkat(claim->shard, name.draft, 0);
        close_draft(claim->draft);
        if (written)
            trim_by_chance(claim, answer.size);
    }
    close(claim->shard);
}

void scl_cache_write(struct scl_cache_key key, struct scl_bytes answer)
{
    struct scl_cache_claim claim;
    stake(&claim, key, 0);
    scl_cache_settle(&claim, answer);
}
