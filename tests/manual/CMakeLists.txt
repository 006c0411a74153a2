# What the manual shows must work as written. scripts/test --full provides PyOpenCL and DPC++.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
find_program(ICPX icpx PATHS "${PROJECT_BINARY_DIR}/dpcpp/bin")

foreach(name cmake pyopencl sycl)
    add_test(NAME manual/${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_getting_started.py"
                                         GettingStarted.test_${name})
    set_tests_properties(manual/${name} PROPERTIES LABELS full TIMEOUT 300
                                                   ENVIRONMENT "SOFTCL=$<TARGET_FILE:softcl_command>;SOFTCL_CACHE=off")
endforeach()
set_tests_properties(manual/cmake PROPERTIES LABELS manual)
set_property(TEST manual/cmake APPEND PROPERTY ENVIRONMENT "CMAKE_GENERATOR=${CMAKE_GENERATOR}" "CC=${CMAKE_C_COMPILER}"
                                                           "CMAKE_PREFIX_PATH=${SOFTCL_CONDA}")
set_property(TEST manual/pyopencl APPEND PROPERTY ENVIRONMENT
             "PYTHONPATH=${CMAKE_SOURCE_DIR}/build/pyopencl/usr/lib/python3/dist-packages")
set_property(TEST manual/sycl APPEND PROPERTY ENVIRONMENT "ICPX=${ICPX}")
