/* Sub-devices. */
#include "icd/base/validate.h"
#include "icd/device/device.h"
#include "runtime/device/device.h"
#include "runtime/device/topology.h"

/* Every way to divide a device, as its list of properties is to be reported. */
struct scheme {
    cl_device_id parent;
    const cl_device_partition_property *words;
    size_t word_count;
    cl_device_partition_property resolved[3];
};

bool scl_device_is_divisible(cl_device_id device)
{
    return device->compute_units > 1 && !scl_profile()->least && !scl_profile()->separate_memory;
}

cl_device_affinity_domain scl_device_affinity_domains(cl_device_id device)
{
    if (!scl_device_is_divisible(device))
        return 0;
    cl_device_affinity_domain domains = 0;
    for (cl_device_affinity_domain domain = CL_DEVICE_AFFINITY_DOMAIN_NUMA;
         domain <= CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE; domain <<= 1)
        if (scl_topology_run(domain, device->first_unit, device->compute_units) < device->compute_units)
            domains |= domain | CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE;
    return domains;
}

static bool check_equally(struct scl_call *call, struct scheme *scheme)
{
    cl_device_partition_property units = scheme->words[1], all = scheme->parent->compute_units;
    scheme->word_count = 3;
    if (units <= 0 || units > all)
        return scl_refuse(call, units == 0 ? CL_INVALID_VALUE : CL_INVALID_DEVICE_PARTITION_COUNT,
                          "a sub-device cannot have %ld of the device's %ld compute units", units, all);
    return units < all ||
           scl_refuse(call, CL_DEVICE_PARTITION_FAILED, "a part of %ld compute units is the whole device", units);
}

static bool check_counts(struct scl_call *call, struct scheme *scheme)
{
    cl_device_partition_property left = scheme->parent->compute_units;
    const cl_device_partition_property *units = &scheme->words[1];
    for (; *units != CL_DEVICE_PARTITION_BY_COUNTS_LIST_END; left -= *units++)
        if (*units < 0 || *units > left)
            return scl_refuse(call, CL_INVALID_DEVICE_PARTITION_COUNT,
                              "a sub-device cannot have %ld compute units when %ld are left", *units, left);
    scheme->word_count = (size_t)(units - scheme->words) + 2;
    return scheme->word_count > 3 || scl_refuse(call, CL_INVALID_DEVICE_PARTITION_COUNT, "the list of counts is empty");
}

static bool check_domain(struct scl_call *call, struct scheme *scheme)
{
    cl_device_affinity_domain domain = scheme->words[1], domains = scl_device_affinity_domains(scheme->parent);
    if (__builtin_popcountll(domain) != 1 || !(domain & domains))
        return scl_refuse(call, CL_INVALID_VALUE, "the affinity domain (%#lx) is not one of the device's (%#lx)",
                          domain, domains);
    if (domain == CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE)
        domain = domains & -domains;
    scheme->resolved[0] = CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN;
    scheme->resolved[1] = (cl_device_partition_property)domain;
    scheme->resolved[2] = scheme->words[2];
    scheme->words = scheme->resolved;
    scheme->word_count = 3;
    return true;
}

static bool check_scheme(struct scl_call *call, struct scheme *scheme)
{
    if (!scl_device_is_divisible(scheme->parent))
        return scl_refuse(call, CL_INVALID_VALUE, "the device offers no way to partition it");
    bool valid;
    switch (scheme->words[0]) {
    case CL_DEVICE_PARTITION_EQUALLY:
        valid = check_equally(call, scheme);
        break;
    case CL_DEVICE_PARTITION_BY_COUNTS:
        valid = check_counts(call, scheme);
        break;
    case CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN:
        valid = check_domain(call, scheme);
        break;
    default:
        return scl_refuse(call, CL_INVALID_VALUE, "properties[0] (%#lx) is not a partition scheme", scheme->words[0]);
    }
    return valid && (scheme->words[scheme->word_count - 1] == 0 ||
                     scl_refuse(call, CL_INVALID_VALUE, "properties must end after one partition scheme"));
}

/* The compute units of the part that follows `index` parts of `used` units in all, or 0 if there is no such part. */
static cl_uint part_units(const struct scheme *scheme, cl_uint index, cl_uint used)
{
    cl_uint left = scheme->parent->compute_units - used;
    switch (scheme->words[0]) {
    case CL_DEVICE_PARTITION_EQUALLY:
        return scheme->words[1] <= left ? (cl_uint)scheme->words[1] : 0;
    case CL_DEVICE_PARTITION_BY_COUNTS:
        return (cl_uint)scheme->words[1 + index];
    default:
        return left ? scl_topology_run(scheme->words[1], scheme->parent->first_unit + used, left) : 0;
    }
}

static bool create_parts(struct scl_call *call, const struct scheme *scheme, cl_uint count, cl_device_id *parts)
{
    struct scl_properties partition = {(const uint64_t *)scheme->words, scheme->word_count * sizeof *scheme->words};
    for (cl_uint i = 0, used = 0; i < count; used += parts[i++]->compute_units) {
        parts[i] = scl_device_create(scheme->parent, scheme->parent->first_unit + used, part_units(scheme, i, used),
                                     partition);
        if (!parts[i]) {
            while (i-- > 0)
                scl_object_release(&parts[i]->object);
            return scl_validate_allocated(call, NULL);
        }
    }
    return true;
}

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property *properties, cl_uint num_devices,
                          cl_device_id *out_devices, cl_uint *num_devices_ret)
{
    struct scl_call call = {.name = __func__};
    struct scheme scheme = {.parent = device, .words = properties};
    if (!scl_validate_device(&call, device) || !scl_validate_version(&call, 120) ||
        !scl_validate_pointer(&call, "properties", properties) || !check_scheme(&call, &scheme))
        return call.status;

    cl_uint count = 0;
    for (cl_uint used = 0, units; (units = part_units(&scheme, count, used)) > 0; used += units)
        count++;
    if (out_devices && num_devices < count)
        scl_refuse(&call, CL_INVALID_VALUE, "num_devices (%u) is less than the %u sub-devices", num_devices, count);
    else if ((!out_devices || create_parts(&call, &scheme, count, out_devices)) && num_devices_ret)
        *num_devices_ret = count;
    return call.status;
}
