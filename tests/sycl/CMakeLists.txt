# Without DPC++ this fails. scripts/test --full installs it in build/dpcpp, unless icpx is on the path.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_program(ICPX icpx PATHS "${PROJECT_BINARY_DIR}/dpcpp/bin")

add_test(NAME sycl COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_sycl.py" -v)
set_tests_properties(sycl PROPERTIES LABELS full TIMEOUT 1200
                                     ENVIRONMENT "SOFTCL=$<TARGET_FILE:softcl_command>;ICPX=${ICPX}")
