/* The entry points for programs in SPIR-V. */
#include "runtime/program/il.h"
#include "icd/program/program.h"
#include "runtime/program/program.h"

static bool check_takes_il(struct scl_call *call)
{
    return scl_profile()->has[SCL_HAS_cl_khr_il_program] ||
           scl_refuse(call, CL_INVALID_OPERATION, "the device takes no intermediate language");
}

static bool check_module(struct scl_call *call, struct scl_bytes il)
{
    const char *complaint = scl_il_check(il);
    return !complaint ||
           scl_refuse(call, CL_INVALID_VALUE, "il is not a SPIR-V module that can be used: %s", complaint);
}

cl_program clCreateProgramWithIL(cl_context context, const void *il, size_t length, cl_int *status_out)
{
    struct scl_call call = {.name = __func__};
    const struct scl_bytes module = {il, length};
    if (!scl_validate_context(&call, context) || !check_takes_il(&call) || !scl_validate_pointer(&call, "il", il) ||
        !check_module(&call, module))
        return scl_return(&call, NULL, status_out);
    return scl_return(&call, scl_program_create_from_il(context, module), status_out);
}

static bool check_constant(struct scl_call *call, cl_program program, cl_uint id, size_t size)
{
    if (program->input != SCL_PROGRAM_FROM_IL)
        return scl_refuse(call, CL_INVALID_PROGRAM, "the program was not made from SPIR-V");
    size_t bytes = scl_il_constant_bytes(scl_record_bytes(&program->il), id);
    if (bytes == 0)
        return scl_refuse(call, CL_INVALID_SPEC_ID, "the module has no specialization constant with the id %u", id);
    return size == bytes ||
           scl_refuse(call, CL_INVALID_VALUE, "spec_size (%zu) must be the constant's size, %zu", size, bytes);
}

cl_int clSetProgramSpecializationConstant(cl_program program, cl_uint id, size_t size, const void *value)
{
    struct scl_call call = {.name = __func__};
    if (!scl_validate_program(&call, "program", program) || !check_takes_il(&call) ||
        !check_constant(&call, program, id, size) || !scl_validate_pointer(&call, "spec_value", value))
        return call.status;
    struct scl_specialization constant = {.id = id};
    memcpy(&constant.bits, value, size);
    if (!scl_program_specialize(program, constant))
        scl_validate_allocated(&call, NULL);
    return call.status;
}
