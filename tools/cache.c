/* `softcl cache`: measures or clears the disk cache. */
#include "runtime/cache/cache.h"
#include "runtime/base/settings.h"
#include "tools/command.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <jansson.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: softcl cache [--json] [size | clear]\n"
    "\n"
    "Shows how much the cache of compiled kernels holds, or removes its entries and no other file.\n"
    "Clearing is safe while programs run. SOFTCL_CACHE chooses the folder.\n"
    "\n"
    "  --json  print the folder, and the number and size of the entries that were found\n"
    "\n"
    "example:\n"
    "  softcl cache clear\n";

struct total {
    json_int_t entries, bytes;
};

static void visit_shard(const char *path, bool clears, struct total *total)
{
    DIR *shard = opendir(path);
    if (!shard && errno != ENOENT)
        scl_command_fail("cannot read %s: %s", path, strerror(errno));
    if (!shard)
        return;
    int folder = dirfd(shard);
    for (const struct dirent *file; folder >= 0 && (file = readdir(shard));) {
        struct stat status;
        if (!scl_cache_is_entry(file->d_name) || fstatat(folder, file->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (clears && unlinkat(folder, file->d_name, 0) != 0 && errno != ENOENT)
            scl_command_fail("cannot remove %s/%s: %s", path, file->d_name, strerror(errno));
        total->entries++;
        total->bytes += status.st_blocks * 512;
    }
    closedir(shard);
}

static void report(const char *folder, bool clears, bool as_json)
{
    struct total total = {0};
    for (unsigned i = 0; folder && i < SCL_CACHE_SHARDS; i++) {
        char *path = scl_command_format("%s/%x", folder, i);
        visit_shard(path, clears, &total);
        free(path);
    }
    if (as_json)
        scl_command_print_json(
            json_pack("{s:s?, s:I, s:I}", "folder", folder, "entries", total.entries, "bytes", total.bytes));
    else if (folder)
        printf("%s%lld entries, %.1f MiB, in %s\n", clears ? "removed " : "", total.entries,
               (double)total.bytes / (1 << 20), folder);
    else
        puts("There is no cache: SOFTCL_CACHE is off, or HOME is not set.");
}

int scl_command_cache(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {"json", no_argument, NULL, 'j'}, {0}};
    bool as_json = false;
    for (int option; (option = getopt_long(argc, argv, ":h", options, NULL)) != -1; as_json = true) {
        if (option == 'h') {
            fputs(help, stdout);
            return 0;
        }
        if (option != 'j')
            scl_command_fail_option(option, argv);
    }
    const char *action = optind < argc ? argv[optind] : "size";
    if (argc - optind > 1 || (strcmp(action, "size") != 0 && strcmp(action, "clear") != 0))
        scl_command_fail("the action is 'size' or 'clear'; see 'softcl cache --help'");
    scl_command_check_settings();
    report(scl_settings()->cache_folder, strcmp(action, "clear") == 0, as_json);
    return 0;
}
