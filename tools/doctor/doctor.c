/* `softcl doctor`: finds why a program does not see the driver, and says what to do. */
#include "tools/command.h"
#include "tools/device.h"
#include "tools/doctor/observation.h"
#include "tools/driver.h"

#include <getopt.h>
#include <jansson.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char help[] =
    "usage: softcl doctor [--json] [-- COMMAND [ARGUMENT...]]\n"
    "\n"
    "Checks that this driver can run a kernel, and that the system's ICD loader finds it. With a\n"
    "command, runs that to its end, and examines the loader that it used instead.\n"
    "The exit status is 0 if all is well, and 1 if a problem was found.\n"
    "\n"
    "  --json  print the driver, the loader, its folder, and the problem and its fix, or null\n"
    "\n"
    "example:\n"
    "  softcl doctor -- python -c 'import pyopencl; print(pyopencl.get_platforms())'\n";

/* Every string is allocated, and any but the first may be NULL. */
struct diagnosis {
    char *driver, *loader, *folder, *problem, *fix;
};

/* Returns NULL, or what went wrong. */
static char *try_driver(const char *library)
{
    struct scl_device device;
    const char *failure = scl_device_open(&device, library);
    if (failure)
        return scl_command_format("%s", failure);
    const cl_icd_dispatch *api = device.api;
    const char *source = "kernel void k(global int *p) { *p = (int)tgamma(*p + 0.5); }";
    cl_program program = api->clCreateProgramWithSource(device.context, 1, &source, NULL, NULL);
    cl_int number = 5;
    cl_mem buffer = api->clCreateBuffer(device.context, CL_MEM_COPY_HOST_PTR, sizeof number, &number, NULL);
    cl_command_queue queue = api->clCreateCommandQueue(device.context, device.id, 0, NULL);
    api->clBuildProgram(program, 0, NULL, "-cl-single-precision-constant", NULL, NULL);
    cl_kernel kernel = api->clCreateKernel(program, "k", NULL);
    api->clSetKernelArg(kernel, 0, sizeof(cl_mem), (const void *)&buffer);
    api->clEnqueueTask(queue, kernel, 0, NULL, NULL);
    api->clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof number, &number, 0, NULL, NULL);
    return number == 52 ? NULL : scl_device_build_log(&device, program);
}

/* The folder is fixed when a loader is built, or installed by conda, and only the library's own text tells it. */
static char *find_built_in_folder(const char *loader)
{
    FILE *file = fopen(loader, "re");
    char *text = NULL, *folder = NULL;
    for (size_t room = 0; file && !folder && getdelim(&text, &room, '\0', file) > 0;) {
        const char *end = strstr(text, "/OpenCL/vendors");
        if (text[0] == '/' && end && strlen(end) <= strlen("/OpenCL/vendors/"))
            folder = scl_command_format("%s", text);
    }
    free(text);
    if (file)
        fclose(file);
    return folder ? folder : scl_command_format(SCL_DRIVER_VENDORS);
}

/* As one word for a shell. */
static char *quote(const char *path)
{
    if (!path[strspn(path, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-")])
        return scl_command_format("%s", path);
    char *word = scl_command_allocate(4 * strlen(path) + 3), *end = stpcpy(word, "'");
    for (; *path; path++)
        end = *path == '\'' ? stpcpy(end, "'\\''") : mempcpy(end, path, 1);
    stpcpy(end, "'");
    return word;
}

static char *advise_registering(const char *folder)
{
    if (strcmp(folder, SCL_DRIVER_VENDORS) == 0)
        return scl_command_format("%ssoftcl register --system", geteuid() == 0 ? "" : "sudo ");
    char *word = quote(folder), *advice = scl_command_format("softcl register %s", word);
    free(word);
    return advice;
}

static void examine_folder(struct diagnosis *found)
{
    char *path = scl_command_format("%s/softcl.icd", found->folder), line[4096] = "";
    FILE *file = fopen(path, "re");
    if (file && fgets(line, sizeof line, file))
        *strchrnul(line, '\n') = '\0';
    char *named = realpath(line, NULL);
    if (named && strcmp(named, found->driver) == 0) {
        found->problem =
            scl_command_format("softcl is registered, but the program never asked the loader for platforms");
        found->fix = scl_command_format("give the program whatever option makes it use OpenCL");
    } else {
        found->problem = !file ? scl_command_format("there is no readable %s", path)
                               : scl_command_format("%s names '%s', which %s", path, line,
                                                    named ? "could not be loaded" : "does not exist");
        found->fix = advise_registering(found->folder);
    }
    if (file)
        fclose(file);
    free(named);
    free(path);
}

static const char *find_overriding_variable(void)
{
    static const char *const variables[] = {"OCL_ICD_VENDORS", "OPENCL_VENDOR_PATH"};
    for (size_t i = 0; i < SCL_COUNT(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value)
            return variables[i];
    }
    return NULL;
}

static void examine(struct diagnosis *found, const char *loaded_driver)
{
    const char *variable = find_overriding_variable();
    if (found->loader)
        found->folder = variable ? scl_command_format("%s", getenv(variable)) : find_built_in_folder(found->loader);
    struct stat status;
    if (loaded_driver && strcmp(loaded_driver, found->driver) == 0)
        return;
    if (!found->folder) {
        found->problem = scl_command_format("no ICD loader (libOpenCL.so) was loaded");
        found->fix = scl_command_format("install one (Debian's package is ocl-icd-libopencl1), and give the program "
                                        "whatever option makes it use OpenCL");
    } else if (variable && (stat(found->folder, &status) != 0 || !S_ISDIR(status.st_mode))) {
        found->problem = scl_command_format("%s limits the loader to %s", variable, found->folder);
        found->fix = scl_command_format("unset %s, or use 'softcl run -- COMMAND'", variable);
    } else if (loaded_driver) {
        found->problem = scl_command_format("the loader found another copy of softcl, %s", loaded_driver);
        found->fix = advise_registering(found->folder);
    } else {
        examine_folder(found);
    }
}

/* DPC++ reads the file beside its library, unless a variable names another. Its own variable overrides either. */
static void examine_sycl(struct diagnosis *found, const char *library)
{
    const char *named = getenv("SYCL_CONFIG_FILE_NAME");
    char *path = named ? scl_command_format("%s", named)
                       : scl_command_format("%.*s/sycl.conf", (int)(strrchr(library, '/') - library), library);
    FILE *file = getenv(SCL_DRIVER_SYCL_VARIABLE) ? NULL : fopen(path, "re");
    char *line = NULL;
    static const char label[] = SCL_DRIVER_SYCL_VARIABLE "=";
    for (size_t room = 0; file && !found->problem && getline(&line, &room, file) > 0;) {
        if (strncmp(line, label, strlen(label)) != 0 || !strstr(line, "DeviceVendorId"))
            continue;
        found->problem = scl_command_format("%s hides from SYCL every device but those of a few vendors", path);
        found->fix = scl_command_format("export %s%s, or use 'softcl run -- COMMAND'", label, SCL_DRIVER_SYCL_DEVICES);
    }
    if (file)
        fclose(file);
    free(line);
    free(path);
}

static void print(const struct diagnosis *found)
{
    printf("driver:  %s\nloader:  %s\n", found->driver, found->loader ? found->loader : "none");
    if (found->folder)
        printf("folder:  %s\n", found->folder);
    if (found->problem)
        printf("problem: %s\nfix:     %s\n", found->problem, found->fix);
    else
        puts("The loader finds softcl, and it runs kernels. A program that accepts only GPUs needs "
             "SOFTCL_DEVICE_TYPE=any.");
}

static int diagnose(char **command, bool as_json)
{
    struct scl_observation seen = *command ? scl_observation_of_command(command) : scl_observation_of_system();
    struct diagnosis found = {.driver = scl_driver_find_own(), .loader = seen.loader};
    char *failure = try_driver(found.driver);
    if (failure) {
        found.problem =
            scl_command_format("the driver cannot run a kernel: %.*s", (int)strcspn(failure, "\n"), failure);
        found.fix = scl_command_format("mend what that names, or install softcl again");
    } else {
        examine(&found, seen.driver);
    }
    if (!found.problem && seen.sycl)
        examine_sycl(&found, seen.sycl);
    if (as_json)
        scl_command_print_json(json_pack("{s:s, s:s?, s:s?, s:s?, s:s?}", "driver", found.driver, "loader",
                                         found.loader, "folder", found.folder, "problem", found.problem, "fix",
                                         found.fix));
    else
        print(&found);
    int status = found.problem != NULL;
    char *strings[] = {failure,      seen.driver,  seen.sycl,     found.driver,
                       found.loader, found.folder, found.problem, found.fix};
    for (size_t i = 0; i < SCL_COUNT(strings); i++)
        free(strings[i]);
    return status;
}

int scl_command_doctor(int argc, char **argv)
{
    static const struct option options[] = {{"help", no_argument, NULL, 'h'}, {"json", no_argument, NULL, 'j'}, {0}};
    bool as_json = false;
    for (int option; (option = getopt_long(argc, argv, "+:h", options, NULL)) != -1; as_json = true) {
        if (option == 'h') {
            fputs(help, stdout);
            return 0;
        }
        if (option != 'j')
            scl_command_fail_option(option, argv);
    }
    return diagnose(argv + optind, as_json);
}
