# The driver, linked into a program that makes its allocations fail. Only LeakSanitizer can judge the outcome.

if(NOT SOFTCL_SANITIZE MATCHES address)
    return()
endif()

add_executable(shortage shortage.c failing.c)
target_link_libraries(shortage PRIVATE softcl_icd softcl_runtime)
# The driver looks for the compiler beside itself.
set_target_properties(shortage PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
foreach(name malloc calloc realloc reallocarray aligned_alloc strdup strndup asprintf vasprintf tsearch mmap
             open_memstream fopen pthread_create)
    target_link_options(shortage PRIVATE LINKER:--wrap=${name})
endforeach()

add_test(NAME shortage/cached COMMAND shortage)
set_tests_properties(shortage/cached PROPERTIES TIMEOUT 600 ENVIRONMENT SOFTCL_CACHE=${CMAKE_CURRENT_BINARY_DIR}/cache)
add_test(NAME shortage/compiling COMMAND shortage)
set_tests_properties(shortage/compiling PROPERTIES LABELS full TIMEOUT 1800 ENVIRONMENT SOFTCL_CACHE=off)
