# The ordinary build of the driver, under the tools that its users run their own programs with.

# The tools are this machine's.
if(CMAKE_CROSSCOMPILING)
    return()
endif()

softcl_require(OPENCL OpenCL ocl-icd-opencl-dev)

foreach(name plain sanitized)
    add_executable(application_${name} application.c)
    target_link_libraries(application_${name} PRIVATE PkgConfig::OPENCL Threads::Threads)
endforeach()
target_compile_options(application_sanitized PRIVATE -fsanitize=address)
target_link_options(application_sanitized PRIVATE -fsanitize=address)

set(valgrind valgrind --quiet --error-exitcode=1 --leak-check=full --fair-sched=yes
             "--suppressions=${PROJECT_SOURCE_DIR}/tools/valgrind.supp" $<TARGET_FILE:application_plain>)
foreach(engine scalar vector)
    add_test(NAME sanitizers/address/${engine} COMMAND application_sanitized)
    add_test(NAME sanitizers/valgrind/${engine} COMMAND ${valgrind})
    set_tests_properties(sanitizers/address/${engine} sanitizers/valgrind/${engine} PROPERTIES TIMEOUT 900
        FAIL_REGULAR_EXPRESSION "==[0-9]+=="
        ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_ENGINE=${engine}")
endforeach()
set_tests_properties(sanitizers/valgrind/vector PROPERTIES LABELS full)
# Valgrind cannot start without the symbols of the system's glibc. Debian's package brings them, but conda-forge's cannot.
if(SOFTCL_CONDA)
    set_tests_properties(sanitizers/valgrind/scalar sanitizers/valgrind/vector PROPERTIES
                         SKIP_REGULAR_EXPRESSION "Fatal error at startup: a function redirection")
endif()

add_test(NAME sanitizers/address/leak COMMAND application_sanitized leak)
set_tests_properties(sanitizers/address/leak PROPERTIES TIMEOUT 900
    PASS_REGULAR_EXPRESSION "4321 byte.s. leaked in 1 allocation"
    ENVIRONMENT "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off")
