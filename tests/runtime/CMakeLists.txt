# Each .c file here is a cmocka program for a part of the runtime that the API cannot reach well.

softcl_require(CMOCKA cmocka libcmocka-dev)

file(GLOB sources CONFIGURE_DEPENDS *.c)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(runtime_${name} "${source}")
    target_link_libraries(runtime_${name} PRIVATE softcl_runtime PkgConfig::CMOCKA)
    add_test(NAME runtime/${name} COMMAND runtime_${name} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(runtime/${name} PROPERTIES LABELS runtime TIMEOUT 120)
endforeach()
