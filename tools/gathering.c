/* Makes and removes the folder in which processes leave what they find. */
#include "tools/gathering.h"

#include "tools/command.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static struct scl_gathering gathering;

static void remove_folder(void)
{
    DIR *folder = opendir(gathering.folder);
    int descriptor = folder ? dirfd(folder) : -1;
    for (const struct dirent *entry; descriptor >= 0 && (entry = readdir(folder));)
        unlinkat(descriptor, entry->d_name, 0);
    if (folder)
        closedir(folder);
    rmdir(gathering.folder);
}

struct scl_gathering scl_gathering_open(const char *purpose, const char *variable, const char *control_name,
                                        size_t control_bytes)
{
    gathering.folder = scl_command_make_temporary_folder(purpose);
    atexit(remove_folder);
    gathering.control_path = scl_command_format("%s/%s", gathering.folder, control_name);
    int file = open(gathering.control_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    /* A hole that a full disk cannot fill would end the application. */
    int error = file < 0 ? errno : posix_fallocate(file, 0, (off_t)control_bytes);
    gathering.control = error ? MAP_FAILED : mmap(NULL, control_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (gathering.control == MAP_FAILED)
        scl_command_fail("cannot write %s: %s", gathering.control_path, strerror(error ? error : errno));
    close(file);
    scl_command_set(variable, gathering.folder);
    return gathering;
}
