/* cl_ext_float_atomics: every operation, on every type, in global and local memory. */
#include "icd/base/extensions.h"

bool scl_float_atomics_answer(struct scl_reply *reply, cl_device_id device, cl_device_info query)
{
    (void)device;
    if (query != CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT && query != CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT &&
        query != CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT)
        return false;
    SCL_REPLY(reply, cl_bitfield,
              CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |
                  CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT |
                  CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT);
    return true;
}
