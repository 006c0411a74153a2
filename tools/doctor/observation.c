/* Learns from the dynamic linker which libraries a process uses. */
#include "tools/doctor/observation.h"

#include "runtime/base/opencl.h"
#include "tools/command.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Python's wheels bring a loader with a hash in its name. */
static void note(struct scl_observation *seen, const char *library)
{
    const char *name = basename(library);
    if (!seen->loader && strncmp(name, "libOpenCL", strlen("libOpenCL")) == 0)
        seen->loader = realpath(library, NULL);
    if (!seen->driver && strcmp(name, "libsoftcl.so") == 0)
        seen->driver = realpath(library, NULL);
    if (!seen->sycl && strncmp(name, "libsycl.so", strlen("libsycl.so")) == 0)
        seen->sycl = realpath(library, NULL);
}

static void read_trace(struct scl_observation *seen, const char *path)
{
    static const char label[] = "calling init: ";
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    char *line = NULL;
    for (size_t room = 0; getline(&line, &room, file) > 0;) {
        *strchrnul(line, '\n') = '\0';
        const char *found = strstr(line, label);
        if (found)
            note(seen, found + strlen(label));
    }
    free(line);
    fclose(file);
}

/* Returns false if the program could not be started. */
static bool run_traced(char **argv, const char *prefix)
{
    pid_t child = fork();
    if (child == 0) {
        scl_command_set("LD_DEBUG", "libs");
        scl_command_set("LD_DEBUG_OUTPUT", prefix);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        _exit(scl_command_become(argv));
    }
    int ending;
    return child > 0 && waitpid(child, &ending, 0) == child &&
           !(WIFEXITED(ending) && (WEXITSTATUS(ending) == 126 || WEXITSTATUS(ending) == 127));
}

struct scl_observation scl_observation_of_command(char **argv)
{
    char *folder = scl_command_make_temporary_folder("doctor");
    char *prefix = scl_command_format("%s/trace", folder), *pattern = scl_command_format("%s.*", prefix);
    bool started = run_traced(argv, prefix);
    struct scl_observation seen = {0};
    glob_t traces = {0};
    glob(pattern, 0, NULL, &traces);
    size_t trace_count = traces.gl_pathc;
    for (size_t i = 0; i < trace_count; i++) {
        read_trace(&seen, traces.gl_pathv[i]);
        unlink(traces.gl_pathv[i]);
    }
    globfree(&traces);
    rmdir(folder);
    free(folder);
    free(pattern);
    free(prefix);
    /* The dynamic linker gives the same status when a library is missing, but it leaves a trace. */
    if (!started && trace_count == 0)
        exit(SCL_EXIT_TROUBLE);
    return seen;
}

static int note_loaded(struct dl_phdr_info *library, size_t bytes, void *seen)
{
    (void)bytes;
    note(seen, library->dlpi_name);
    return 0;
}

struct scl_observation scl_observation_of_system(void)
{
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW | RTLD_LOCAL);
    __typeof__(clGetPlatformIDs) *list_platforms = loader ? dlsym(loader, "clGetPlatformIDs") : NULL;
    if (list_platforms)
        list_platforms(0, NULL, &(cl_uint){0});
    struct scl_observation seen = {0};
    dl_iterate_phdr(note_loaded, &seen);
    return seen;
}
