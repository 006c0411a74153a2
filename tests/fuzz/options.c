/* Build options: they are either taken, as a well-formed record, or refused with a complaint. */
#include "runtime/program/options.h"
#include "tests/fuzz/target.h"

static void parse(const char *text, enum scl_build_step step)
{
    struct scl_options options;
    cl_int status = scl_options_parse(&options, text, step);
    require(status == CL_SUCCESS || (status == CL_INVALID_BUILD_OPTIONS && options.complaint[0]));
    struct scl_bytes rest = scl_record_bytes(&options.for_compiler);
    for (struct scl_record_field field; scl_record_next(&rest, &field);)
        require(field.tag != SCL_TAG_OPTION || field.bytes.data[0] == '-');
    require(rest.size == 0);
    scl_options_finish(&options);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = strndup((const char *)data, size);
    parse(text, SCL_BUILD_COMPILE);
    parse(text, SCL_BUILD_LINK);
    free(text);
    return 0;
}
