/* cl_khr_device_uuid. */
#include "icd/base/extensions.h"
#include "runtime/startup/platform.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

/* A UUID of version 8, the one whose bits are the maker's to choose. */
static void reply_uuid(struct scl_reply *reply, const char *name, uint64_t number)
{
    XXH128_canonical_t uuid;
    XXH128_canonicalFromHash(&uuid, XXH3_128bits_withSeed(name, strlen(name), number));
    uuid.digest[6] = 0x80 | (uuid.digest[6] & 0x0f);
    uuid.digest[8] = 0x80 | (uuid.digest[8] & 0x3f);
    scl_reply_bytes(reply, &uuid, CL_UUID_SIZE_KHR);
}

/* The same in every process that has the same settings. */
static uint64_t number_of(cl_device_id device)
{
    uint64_t number = device->parent ? (uint64_t)device->compute_units << 32 | (uint64_t)device->first_unit << 16 : 0;
    while (device->parent)
        device = device->parent;
    for (const cl_device_id *root = scl_platform()->devices; *root != device; root++)
        number++;
    return number;
}

bool scl_uuid_answer(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    switch (query) {
    case CL_DEVICE_UUID_KHR:
        reply_uuid(reply, scl_machine()->processor.name, number_of(device));
        return true;
    case CL_DRIVER_UUID_KHR:
        reply_uuid(reply, "softcl " SOFTCL_VERSION, 0);
        return true;
    /* Only Windows has LUIDs, and with them masks of nodes. */
    case CL_DEVICE_LUID_KHR:
        scl_reply_bytes(reply, (cl_uchar[CL_LUID_SIZE_KHR]){0}, CL_LUID_SIZE_KHR);
        return true;
    case CL_DEVICE_LUID_VALID_KHR:
    case CL_DEVICE_NODE_MASK_KHR:
        SCL_REPLY(reply, cl_uint, 0);
        return true;
    default:
        return false;
    }
}
