# Generated kernels, compared between the engines. Run compare.py by hand for other seeds, or more.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

function(compare_engines first count label)
    add_test(NAME generator/${first} COMMAND Python3::Interpreter -B compare.py --first ${first} --count ${count}
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(generator/${first} PROPERTIES LABELS ${label} TIMEOUT 3600 ENVIRONMENT
        "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off")
endfunction()

compare_engines(0 110 generator)
compare_engines(110 110 generator)
compare_engines(1000 550 full)
compare_engines(2000 550 full)
