/* Finds a driver's library, and makes it the only one that an ICD loader offers. Errors fail the command. */
#pragma once

/* DPC++ shows only the devices on this list, and its sycl.conf lists no CPU but Intel's runtime's. */
#define SCL_DRIVER_SYCL_VARIABLE "SYCL_DEVICE_ALLOWLIST"
#define SCL_DRIVER_SYCL_DEVICES "BackendName:opencl"

/* Where the system's ICD loader looks for .icd files. */
#define SCL_DRIVER_VENDORS "/etc/OpenCL/vendors"

/* The variables to set to a library's path. ocl-icd takes a library in the first. The Khronos loader looks there for a
 * folder, finds no drivers, and goes on to the second. */
extern const char *const scl_driver_variables[2];

/* Sets them, for the programs that this one starts. */
void scl_driver_select(const char *library);

/* The absolute path of the libsoftcl.so that belongs with this command, in a build folder or an installation. */
char *scl_driver_find_own(void);

/* `name` is a library or an .icd file. The result is an absolute path, unless the .icd file gives a bare name. */
char *scl_driver_find(const char *name);

/* The library as an .icd file spells it, or NULL if the file cannot be read or names none. */
char *scl_driver_named_in(const char *icd);
