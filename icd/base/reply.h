/* The answer to an info query. Each function returns the call's status. */
#pragma once

#include "icd/base/call.h"

/* Starts as {&call, param_value_size, param_value, param_value_size_ret}. */
struct scl_reply {
    struct scl_call *call;
    size_t capacity_bytes;
    void *value;
    size_t *bytes_out;
};

/* Writes `bytes` and no more, or refuses when the application's buffer is smaller. */
cl_int scl_reply_bytes(struct scl_reply *reply, const void *value, size_t bytes);
cl_int scl_reply_string(struct scl_reply *reply, const char *text);
#define SCL_REPLY(reply, type, value) scl_reply_bytes(reply, &(type){value}, sizeof(type))

/* Whether the profile has the queries that came with a version of OpenCL, times 100. If not, refuses the call. */
bool scl_reply_since(struct scl_reply *reply, cl_uint query, unsigned version);

/* Refuses a query that the entry point does not have. */
cl_int scl_reply_unknown(struct scl_reply *reply, cl_uint query);
