find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

foreach(name run settings cts bench kernel_files guide setup installed)
    add_test(NAME tools/${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py" -v)
    set_tests_properties(tools/${name} PROPERTIES LABELS tools TIMEOUT 300
                                                  ENVIRONMENT "SOFTCL=$<TARGET_FILE:softcl_command>;SOFTCL_CACHE=off")
endforeach()
set_property(TEST tools/installed APPEND PROPERTY ENVIRONMENT "SOFTCL_HOST=$<TARGET_FILE:debugging_host>")
