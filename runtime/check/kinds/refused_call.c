/* Explains each call of the API that returned an error. */
#include "runtime/check/detector.h"

static void refuse_call(const char *call, const char *status, const char *reason)
{
    scl_checker_warn(SCL_BUG_REFUSED_CALL, "%s: %s: %s", call, status, reason);
}

const struct scl_detector scl_detector_REFUSED_CALL = {.refuse_call = refuse_call};
