/* Declares the functions that the rows of icd/base/extensions.def name. An extension's own file defines them. */
#pragma once

#include "icd/base/reply.h"

/* Answers a query of clGetDeviceInfo. Returns false, having done nothing, if the query is not the extension's. */
typedef bool scl_extension_queries(struct scl_reply *reply, cl_device_id device, cl_device_info query);

#define SCL_EXTENSION_NEW_ENTRY(extension, result, name, ...) result name(__VA_ARGS__);
#define SCL_EXTENSION_QUERIES(extension, function) scl_extension_queries function;
#include "icd/base/extensions.def"
