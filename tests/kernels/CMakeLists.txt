# Every .cl file under this folder is a test on each engine. README.md has the format.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cl)
foreach(kernel ${kernels})
    string(REGEX REPLACE "\\.cl$" "" name "${kernel}")
    foreach(engine scalar vector)
        add_test(NAME kernels/${name}/${engine} COMMAND Python3::Interpreter -B run.py "${kernel}"
                 WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
        set_tests_properties(kernels/${name}/${engine} PROPERTIES LABELS "kernels;${engine}" TIMEOUT 120 ENVIRONMENT
            "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_ENGINE=${engine}")
    endforeach()
endforeach()
