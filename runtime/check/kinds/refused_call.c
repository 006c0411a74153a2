/* Explains each call of the API that returned an error. */
#include "runtime/check/calls.h"
#include "runtime/check/detector.h"
#include "runtime/check/host_report.h"

static void refuse_call(const char *call, const char *status, const char *reason)
{
    scl_host_report(&(struct scl_host_bug){SCL_BUG_REFUSED_CALL, .call = scl_calls_capture(call, NULL)}, "%s: %s: %s",
                    call, status, reason);
}

const struct scl_detector scl_detector_REFUSED_CALL = {.refuse_call = refuse_call};
