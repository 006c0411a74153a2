/* Maps the file that a `softcl` command shares with the processes that it has started. */
#include "runtime/process/exchange.h"

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

void *scl_exchange_map(const char *folder, const char *name, size_t bytes)
{
    int directory = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
    int file = directory < 0 ? -1 : openat(directory, name, O_RDWR | O_CLOEXEC);
    bool is_whole = file >= 0 && lseek(file, 0, SEEK_END) == (off_t)bytes;
    void *mapping = is_whole ? mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0) : MAP_FAILED;
    while (mapping != MAP_FAILED && flock(file, LOCK_SH) != 0 && errno == EINTR)
        ;
    if (file >= 0)
        close(file);
    if (directory >= 0)
        close(directory);
    return mapping == MAP_FAILED ? NULL : mapping;
}
