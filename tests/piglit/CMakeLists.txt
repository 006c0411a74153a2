find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

add_test(NAME piglit COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/run.py" results)
set_tests_properties(piglit PROPERTIES LABELS full TIMEOUT 7200
                                       ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off")
