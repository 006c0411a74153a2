find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

foreach(name host orders)
    add_executable(debugging_${name} ${name}.c)
    target_link_libraries(debugging_${name} PRIVATE PkgConfig::OPENCL)
endforeach()

foreach(name faults gdb gdb_values spirv timing compile shuffle binaries capture profile)
    add_test(NAME debugging/${name} COMMAND Python3::Interpreter -B "${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py" -v)
    set_tests_properties(debugging/${name} PROPERTIES LABELS debugging TIMEOUT 300 ENVIRONMENT
        "SOFTCL=$<TARGET_FILE:softcl_command>;SOFTCL_HOST=$<TARGET_FILE:debugging_host>;SOFTCL_ORDERS=$<TARGET_FILE:debugging_orders>")
endforeach()
