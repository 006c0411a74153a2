# Each .c file here, but support.c, is a cmocka program that reaches the driver through the system's ICD loader.

softcl_require(CMOCKA cmocka libcmocka-dev)
softcl_require(OPENCL OpenCL ocl-icd-opencl-dev)

add_library(api_support STATIC support.c)
target_link_libraries(api_support PUBLIC PkgConfig::CMOCKA PkgConfig::OPENCL Threads::Threads m)

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/support\\.c$")
if(SOFTCL_SANITIZE)
    # These cap the address space, which the sanitizers' own allocators cannot bear.
    list(FILTER sources EXCLUDE REGEX "/(limits|shortages)\\.c$")
    if(NOT SOFTCL_COMPILER_FROM)
        list(FILTER sources EXCLUDE REGEX "/child_compiler\\.c$")
    endif()
endif()
set(thread_options TSAN_OPTIONS=atexit_sleep_ms=0:die_after_fork=0)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(api_${name} "${source}")
    target_link_libraries(api_${name} PRIVATE api_support)
    target_compile_options(api_${name} PRIVATE -O0)
    target_compile_definitions(api_${name} PRIVATE "SOURCE_FOLDER=\"${CMAKE_CURRENT_SOURCE_DIR}\"")
    add_test(NAME api/${name} COMMAND api_${name})
    set_tests_properties(api/${name} PROPERTIES LABELS api TIMEOUT 300 ENVIRONMENT
                         "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;${thread_options}")
endforeach()

# By their flags, because CMake would put an imported target's libraries after the one that they need.
softcl_require(SPIRV_TOOLS SPIRV-Tools spirv-tools)
target_link_libraries(api_spirv PRIVATE ${SPIRV_TOOLS_LDFLAGS} stdc++)
target_compile_definitions(api_process PRIVATE "SHARED_LLVM=\"${LLVM_LIB}/libLLVM.so\"")
if(TARGET api_child_compiler)
    target_compile_definitions(api_child_compiler PRIVATE "CACHE_FOLDER=\"${CMAKE_CURRENT_BINARY_DIR}/cache\"")
endif()

add_library(plug_in MODULE plug_in/plug_in.c)
set_target_properties(plug_in PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
set_target_properties(api_constructors PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(api_constructors PRIVATE "PLUG_IN=\"$<TARGET_FILE:plug_in>\"")
add_dependencies(api_constructors plug_in)
if(NOT TARGET api_child_compiler)
    # A sanitized compiler cannot run as a child, and no thread can load it while the constructor holds the loader's lock.
    set_property(TEST api/constructors APPEND PROPERTY ENVIRONMENT SKIPPED_TESTS=a_constructor_waits_for_a_thread_that_does)
endif()

if(SOFTCL_SANITIZE)
    return()
endif()

add_test(NAME api/install COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install.sh" "${CMAKE_COMMAND}" "${PROJECT_BINARY_DIR}"
                                  $<TARGET_FILE:api_buffers>)
set_tests_properties(api/install PROPERTIES LABELS api TIMEOUT 300)
