/* Makes the platform and the devices. */
#include "runtime/device/device.h"

#include "runtime/base/settings.h"
#include "runtime/loader/announce.h"

#include <pthread.h>
#include <stdlib.h>

static cl_platform_id platform;

static void destroy_device(struct scl_object *object)
{
    cl_device_id device = (cl_device_id)object;
    scl_properties_free(device->partition);
    if (device->parent)
        scl_object_drop(&device->parent->object);
}

cl_device_id scl_device_create(cl_device_id parent, cl_uint first_unit, cl_uint compute_units,
                               struct scl_properties partition)
{
    cl_device_id device = scl_object_create(SCL_KIND_DEVICE, sizeof *device, destroy_device);
    if (!device)
        return NULL;
    device->parent = parent;
    if (parent)
        scl_object_hold(&parent->object);
    device->first_unit = first_unit;
    device->compute_units = compute_units;
    if (scl_properties_copy(&device->partition, partition))
        return device;
    scl_object_release(&device->object);
    return NULL;
}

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
    scl_announce_init();
    platform = made;
}

cl_platform_id scl_platform(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_platform);
    return platform;
}
