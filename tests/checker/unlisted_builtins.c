/* A built-in function that compiler/check/builtins.def lacks is treated by its parameters and by what it reaches. */
#include "compiler/check/builtins.h"
#include "compiler/ir/inspect.h"
#include "tests/testing.h"

#include <llvm-c/IRReader.h>
#include <string.h>

#define NUMBER "_Z5novelf", "float"
#define POINTER "_Z5novelPU3AS1i", "ptr addrspace(1)"

/* `body` may use the parameter %x. */
static void expect(const char *symbol, const char *parameter, const char *body, enum scl_treatment treatment,
                   uint32_t traits)
{
    struct scl_unit unit;
    assert_true(scl_unit_init(&unit));
    const char *text = scl_unit_format(&unit,
                                       "declare void @__scl_barrier()\n"
                                       "declare i64 @__scl_lanes_ballot(i32)\n"
                                       "declare ptr @__scl_worker()\n"
                                       "define void @builtin.helper() { call void @__scl_barrier() ret void }\n"
                                       "define void @builtin.%s(%s %%x) { %s ret void }\n"
                                       "define void @k() { call void @builtin.%s(%s poison) ret void }\n",
                                       symbol, parameter, body, symbol, parameter);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "test");
    char *complaint;
    if (LLVMParseIRInContext2(unit.context, buffer, &unit.module, &complaint))
        fail_msg("%s", complaint);
    LLVMDisposeMemoryBuffer(buffer);
    const struct scl_checked_builtin *builtin =
        scl_check_builtin(&unit, &(struct scl_map){0}, scl_inspect_first(LLVMGetNamedFunction(unit.module, "k")));
    assert_int_equal(builtin->treatment, treatment);
    assert_int_equal(builtin->traits, traits);
    scl_unit_finish(&unit);
}

static void a_pure_one_computes(void **state)
{
    (void)state;
    expect(NUMBER, "%y = fadd float %x, %x", SCL_TREAT_COMPUTE, 0);
}

static void one_that_follows_a_pointer_is_checked_inside(void **state)
{
    (void)state;
    expect(POINTER, "store i32 1, ptr addrspace(1) %x", SCL_TREAT_INLINE, 0);
}

static void one_that_synchronises_orders_memory(void **state)
{
    (void)state;
    expect(NUMBER, "call void @builtin.helper()", SCL_TREAT_OPAQUE, SCL_CALL_HAS_BARRIER);
    expect(NUMBER, "fence acq_rel", SCL_TREAT_COMPUTE, SCL_CALL_HAS_FENCE);
    expect(POINTER, "%y = atomicrmw add ptr addrspace(1) %x, i32 1 seq_cst", SCL_TREAT_OPAQUE, SCL_CALL_HAS_FENCE);
}

static void one_that_reaches_other_lanes_or_the_driver_is_opaque(void **state)
{
    (void)state;
    expect(NUMBER, "%y = call i64 @__scl_lanes_ballot(i32 1)", SCL_TREAT_OPAQUE, 0);
    expect(POINTER, "%y = call ptr @__scl_worker()", SCL_TREAT_OPAQUE, 0);
}

static void one_that_is_named_like_a_listed_one_is_not_taken_for_it(void **state)
{
    (void)state;
    expect("_Z12atomic_novelPU3AS1i", "ptr addrspace(1)", "store i32 1, ptr addrspace(1) %x", SCL_TREAT_INLINE, 0);
    expect("_Z13shuffle_novelf", "float", "call void @__scl_barrier()", SCL_TREAT_OPAQUE, SCL_CALL_HAS_BARRIER);
    expect("_Z23work_group_reduce_novelf", "float", "", SCL_TREAT_COMPUTE, 0);
    expect("_Z16read_image_novelf", "float", "", SCL_TREAT_COMPUTE, 0);
}

static void a_row_of_the_table_prevails(void **state)
{
    (void)state;
    expect("_Z9normalizef", "float", "call void @__scl_barrier()", SCL_TREAT_COMPUTE, SCL_CALL_MIXES_COMPONENTS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pure_one_computes),
        cmocka_unit_test(one_that_follows_a_pointer_is_checked_inside),
        cmocka_unit_test(one_that_synchronises_orders_memory),
        cmocka_unit_test(one_that_reaches_other_lanes_or_the_driver_is_opaque),
        cmocka_unit_test(one_that_is_named_like_a_listed_one_is_not_taken_for_it),
        cmocka_unit_test(a_row_of_the_table_prevails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
