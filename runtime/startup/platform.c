/* Makes the platform and its devices, and attaches the tools that the settings ask for. */
#include "runtime/startup/platform.h"

#include "runtime/base/settings.h"
#include "runtime/capture/capturer.h"
#include "runtime/check/application/application.h"
#include "runtime/check/observers.h"
#include "runtime/diagnose/profiler/accounts.h"
#include "runtime/loader/announce.h"
#include "runtime/memory/separate_svm.h"

#include <pthread.h>
#include <stdlib.h>

static cl_platform_id platform;

static void make_platform(void)
{
    cl_uint count = scl_settings()->devices ? scl_settings()->devices : 1;
    cl_platform_id made = scl_object_create(SCL_KIND_PLATFORM, sizeof *made, NULL);
    if (!made)
        return;
    made->devices = (cl_device_id *)calloc(count, sizeof(cl_device_id));
    if (!made->devices)
        return;
    for (; made->device_count < count; made->device_count++) {
        cl_device_id device = scl_device_create(NULL, 0, scl_machine()->compute_units, (struct scl_properties){0});
        if (!device)
            return;
        made->devices[made->device_count] = device;
    }
    scl_observers_attach();
    scl_application_attach();
    scl_separate_svm_attach();
    scl_capturer_attach();
    scl_accounts_open();
    scl_announce_init();
    platform = made;
}

cl_platform_id scl_platform(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_platform);
    return platform;
}
