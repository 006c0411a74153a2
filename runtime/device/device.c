/* Makes devices. */
#include "runtime/device/device.h"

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
