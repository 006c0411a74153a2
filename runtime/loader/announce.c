/* Tells gdb about generated code through its interface for JIT compilers, and perf through a map of addresses and a
 * file. */
#include "runtime/loader/announce.h"

#include "runtime/base/log.h"
#include "runtime/base/settings.h"
#include "runtime/device/mode.h"
#include "runtime/diagnose/debugger/interface.h"
#include "runtime/diagnose/focus.h"
#include "runtime/diagnose/profiler/sampling.h"
#include "runtime/jobs/compiler.h"
#include "runtime/loader/code_file.h"

#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define DEBUGGER_LIBRARY "libsoftcl-debug.so"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* Guards the debugger's list. */
static scl_debugger_change *change_list;                 /* Set once. NULL if the library is missing. */

void scl_announce_init(void)
{
    if (!scl_mode()->tells_debugger)
        return;
    char *path = scl_compiler_sibling(DEBUGGER_LIBRARY);
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE) : NULL;
    change_list = library ? (scl_debugger_change *)dlsym(library, "scl_debugger_change_list") : NULL;
    if (change_list)
        scl_focus_init(library);
    else
        scl_log(SCL_LOG_ALWAYS, "SOFTCL_DEBUG: gdb will not see kernels, as " DEBUGGER_LIBRARY " cannot be loaded");
    free(path);
}

static void tell_debugger(struct scl_debugger_entry *entry, bool adding)
{
    pthread_mutex_lock(&lock);
    change_list(entry, adding);
    pthread_mutex_unlock(&lock);
}

/* gdb relocates a copy of the object by itself, once the sections say where they are. */
void scl_announce_to_debugger(struct scl_loaded *loaded, struct scl_bytes object, const size_t *offsets)
{
    struct scl_debugger_entry *entry = change_list ? malloc(sizeof *entry + object.size) : NULL;
    if (!entry)
        return;
    *entry = (struct scl_debugger_entry){.object = memcpy(entry + 1, object.data, object.size), .bytes = object.size};
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)entry->object;
    Elf64_Shdr *sections = (Elf64_Shdr *)(entry->object + header->e_shoff);
    for (unsigned i = 0; i < header->e_shnum; i++)
        if (sections[i].sh_flags & SHF_ALLOC)
            sections[i].sh_addr = (uintptr_t)loaded->mapping + offsets[i];
    loaded->for_debugger = entry;
    tell_debugger(entry, true);
}

void scl_announce_to_profiler(struct scl_loaded *loaded, const char *kernel, bool is_specialised,
                              struct scl_bytes result)
{
    if (!scl_settings()->perf)
        return;
    char path[64], name[1024];
    snprintf(name, sizeof name, "%.*s%s", (int)strcspn(kernel, "\n"), kernel, is_specialised ? " (specialised)" : "");
    scl_code_file_map(loaded, name, result);
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    /* Anyone may have put something there first. */
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;
    if (file >= 0 && fstat(file, &status) == 0 && S_ISREG(status.st_mode) && status.st_uid == geteuid())
        dprintf(file, "%zx %zx %s\n", (size_t)loaded->mapping, loaded->mapping_bytes, name);
    if (file >= 0)
        close(file);
}

bool scl_announce_removal(struct scl_loaded *loaded)
{
    if (loaded->for_debugger)
        tell_debugger(loaded->for_debugger, false);
    free(loaded->for_debugger);
    if (loaded->sampled)
        munmap(loaded->sampled->sheet, loaded->sampled->sheet_bytes);
    free(loaded->sampled);
    /* perf's map cannot say when an address changed hands. */
    return !scl_settings()->perf;
}
