# Counts how often a cache line passes from one writing thread to another. The parts of the runtime that a launch runs
# through are compiled again, with GCC's option that turns each store into a call.

if(NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
    return()
endif()
softcl_require(CMOCKA cmocka libcmocka-dev)

set(counted "/(schedule|launch|code|host)/|/process/(scratch|stack|fault|thread)\\.c")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/*.c")
list(FILTER sources INCLUDE REGEX "/runtime(${counted})")
add_library(sharing_counted OBJECT ${sources})
set_target_properties(sharing_counted PROPERTIES EXPORT_COMPILE_COMMANDS OFF) # clang-tidy would refuse the options.
target_compile_options(sharing_counted PRIVATE -O1 -fsanitize=kernel-address -U__SANITIZE_ADDRESS__
                       --param=asan-instrumentation-with-call-threshold=0 --param=asan-instrument-reads=0)

add_executable(sharing_stores stores.c $<TARGET_OBJECTS:softcl_icd>
               "$<FILTER:$<TARGET_OBJECTS:softcl_runtime>,EXCLUDE,softcl_runtime.dir/?.?(${counted})>")
target_link_libraries(sharing_stores PRIVATE sharing_counted PkgConfig::CMOCKA
                      $<TARGET_PROPERTY:softcl_runtime,INTERFACE_LINK_LIBRARIES>)
target_link_options(sharing_stores PRIVATE LINKER:--wrap=pthread_mutex_lock LINKER:--wrap=scl_worker_run
                    LINKER:--wrap=clock_gettime)
# The driver finds the compiler beside itself.
set_target_properties(sharing_stores PROPERTIES RUNTIME_OUTPUT_DIRECTORY $<TARGET_FILE_DIR:softcl_driver>)

add_test(NAME sharing/stores COMMAND sharing_stores)
set_tests_properties(sharing/stores PROPERTIES LABELS runtime TIMEOUT 300 ENVIRONMENT "SOFTCL_CACHE=off;SOFTCL_THREADS=64")
