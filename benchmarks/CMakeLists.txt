# Programs that measure the runtime. docs/performance.md and docs/robustness.md have their figures.

softcl_require(OPENCL OpenCL ocl-icd-opencl-dev)

foreach(name compiling growth machine replay soak)
    add_executable(${name} ${name}.c host.c)
    target_link_libraries(${name} PRIVATE PkgConfig::OPENCL)
endforeach()

add_executable(checker checker.c ../tools/bench/case.c ../tools/bench/trial.c ../tools/command.c ../tools/device.c
               ../runtime/base/settings.c ../runtime/base/spelling.c ../runtime/base/log.c ../runtime/base/stream.c)
target_link_libraries(checker PRIVATE PkgConfig::JANSSON m ${CMAKE_DL_LIBS})

add_test(NAME benchmarks/soak COMMAND softcl_command run -- $<TARGET_FILE:soak> 900)
set_tests_properties(benchmarks/soak PROPERTIES LABELS full TIMEOUT 1200 ENVIRONMENT
                     "SOFTCL_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache;SOFTCL_CACHE_MIB=16")
