# Generated kernels, compared between the engines and with the host. Run the scripts by hand for other seeds, or more.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

function(add_comparison script first count label)
    set(name generator/${script}/${first})
    add_test(NAME ${name} COMMAND Python3::Interpreter -B ${script}.py --first ${first} --count ${count}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(${name} PROPERTIES LABELS ${label} TIMEOUT 3600 ENVIRONMENT
        "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off")
endfunction()

add_comparison(compare 0 110 generator)
add_comparison(compare 110 110 generator)
add_comparison(compare 1000 550 full)
add_comparison(compare 2000 550 full)
add_comparison(gotos 0 52 generator)
add_comparison(gotos 1000 500 full)
