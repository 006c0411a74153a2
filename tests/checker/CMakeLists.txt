# Each file under cases/ is a planted bug, or correct code that looks like one. docs/kernel-files.md has the format.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
set(environment "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;TMPDIR=${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB_RECURSE cases CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/cases" *.cl *.spvasm)
foreach(case ${cases})
    string(REGEX REPLACE "\\.[a-z]+$" "" name "${case}")
    add_test(NAME checker/${name} COMMAND Python3::Interpreter -B ../kernels/run.py --check cases/${case}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(checker/${name} PROPERTIES LABELS checker TIMEOUT 120 ENVIRONMENT "${environment}")
endforeach()

add_test(NAME checker/programs COMMAND Python3::Interpreter -B test_programs.py
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(checker/programs PROPERTIES LABELS checker TIMEOUT 300 ENVIRONMENT
                     "${environment};SOFTCL=$<TARGET_FILE:softcl_command>")

add_test(NAME checker/kinds COMMAND Python3::Interpreter -B test_kinds.py WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(checker/kinds PROPERTIES LABELS checker TIMEOUT 120 ENVIRONMENT
                     "${environment};SOFTCL=$<TARGET_FILE:softcl_command>")

add_test(NAME checker/screen COMMAND Python3::Interpreter -B test_screen.py WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(checker/screen PROPERTIES LABELS checker TIMEOUT 300 ENVIRONMENT "${environment}")

softcl_require(CMOCKA cmocka libcmocka-dev)
add_executable(checker_unlisted_builtins unlisted_builtins.c)
target_link_libraries(checker_unlisted_builtins PRIVATE softcl_compiler_parts PkgConfig::CMOCKA)
add_test(NAME checker/unlisted_builtins COMMAND checker_unlisted_builtins)
set_tests_properties(checker/unlisted_builtins PROPERTIES LABELS checker TIMEOUT 60)

# scripts/test --full unpacks PyOpenCL.
add_test(NAME checker/pyopencl COMMAND Python3::Interpreter -B test_pyopencl.py
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(checker/pyopencl PROPERTIES LABELS full TIMEOUT 120 ENVIRONMENT
    "${environment};SOFTCL=$<TARGET_FILE:softcl_command>;PYTHONPATH=${CMAKE_SOURCE_DIR}/build/pyopencl/usr/lib/python3/dist-packages")

# Each file in host/ has whole programs with a planted bug, or correct ones that look alike. host/case.h has the format.
softcl_require(OPENCL OpenCL ocl-icd-opencl-dev)
set(host_environment "${environment};SOFTCL=$<TARGET_FILE:softcl_command>;SOFTCL_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache")
file(GLOB programs CONFIGURE_DEPENDS host/*.c)
add_executable(checker_host ${programs})
target_compile_options(checker_host PRIVATE -O0 -g)
target_link_libraries(checker_host PRIVATE PkgConfig::OPENCL Threads::Threads)
add_test(NAME checker/host COMMAND Python3::Interpreter -B test_host.py WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(checker/host PROPERTIES LABELS checker TIMEOUT 300 ENVIRONMENT
                     "${host_environment};CASES=$<TARGET_FILE:checker_host>;CC=${CMAKE_C_COMPILER}")

add_executable(checker_graphs graphs.c host/support.c)
target_link_libraries(checker_graphs PRIVATE PkgConfig::OPENCL Threads::Threads)
add_test(NAME checker/graphs COMMAND checker_graphs)
set_tests_properties(checker/graphs PROPERTIES LABELS checker TIMEOUT 300 ENVIRONMENT "${host_environment};SOFTCL_CHECK=1")
