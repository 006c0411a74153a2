# Every .cl and .spvasm file under this folder is a test on each engine. README.md has the format.

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)

file(GLOB_RECURSE kernels CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cl *.spvasm)
foreach(kernel ${kernels})
    string(REGEX REPLACE "\\.[a-z]+$" "" name "${kernel}")
    foreach(engine scalar vector)
        add_test(NAME kernels/${name}/${engine} COMMAND "${Python3_EXECUTABLE}" -B run.py "${kernel}"
                 WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
        set_tests_properties(kernels/${name}/${engine} PROPERTIES LABELS "kernels;${engine}" TIMEOUT 120 ENVIRONMENT
            "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_EXTENSIONS=all;SOFTCL_ENGINE=${engine}")
    endforeach()
endforeach()

add_test(NAME kernels/language/end_pointers_in_memory/webcl WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
         COMMAND "${Python3_EXECUTABLE}" -B run.py language/end_pointers_in_memory.cl)
set_tests_properties(kernels/language/end_pointers_in_memory/webcl PROPERTIES LABELS kernels TIMEOUT 120 ENVIRONMENT
    "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_PROFILE=webcl")

# The tests above ran at the machine's own instruction set. A level that it lacks is capped to that, so the
# high ones are also compiled for without running.
if(SOFTCL_ARCH STREQUAL x86_64)
    foreach(kernel ${kernels})
        string(REGEX REPLACE "\\.[a-z]+$" "" name "${kernel}")
        foreach(level sse2 sse4.2 avx2)
            add_test(NAME kernels/${name}/${level} COMMAND "${Python3_EXECUTABLE}" -B run.py "${kernel}"
                     WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
            set_tests_properties(kernels/${name}/${level} PROPERTIES LABELS full TIMEOUT 120 ENVIRONMENT
                "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_EXTENSIONS=all;SOFTCL_ENGINE=vector;SOFTCL_CPU=${level}")
        endforeach()
        set_tests_properties(kernels/${name}/sse2 PROPERTIES LABELS "kernels;vector")
    endforeach()
    foreach(level avx2 avx512)
        add_test(NAME kernels/compile/${level} COMMAND Python3::Interpreter -B compile.py $<TARGET_FILE:softcl_command> ${level}
                 WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
        set_tests_properties(kernels/compile/${level} PROPERTIES LABELS full TIMEOUT 900 ENVIRONMENT
            "SOFTCL_CACHE=off;SOFTCL_EXTENSIONS=all")
    endforeach()
endif()

# These also run as the SPIR-V that Clang makes of them. It makes invalid modules of many others.
foreach(name builtins/atomics_of_both_generations builtins/collectives_in_a_row builtins/conversions_round_as_named
             builtins/geometry_of_extreme_vectors builtins/image_formats builtins/image_sampling
             builtins/integers_at_their_limits builtins/math_that_programs_expect_exactly language/generic_pointers
             launch/arguments_of_every_kind launch/ids_in_three_dimensions launch/required_size_is_the_default
             pipes/packets_pass_once printf/scalars printf/vectors sub_groups/divergent_lanes
             sub_groups/every_size_and_shape)
    add_test(NAME kernels/${name}/spirv COMMAND "${Python3_EXECUTABLE}" -B run.py --as-spirv "${LLVM_BIN}/clang" ${name}.cl
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(kernels/${name}/spirv PROPERTIES LABELS "kernels;spirv" TIMEOUT 120 ENVIRONMENT
        "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off")
endforeach()

# One small launch would not reach the code that is made for a hot kernel, or a gang of single lanes.
set(hot SOFTCL_SPECIALISE=always)
set(single_lanes SOFTCL_GANG=1x2,row)
list(FILTER kernels INCLUDE REGEX "^engine/")
foreach(kernel ${kernels})
    string(REGEX REPLACE "\\.[a-z]+$" "" name "${kernel}")
    foreach(variant hot single_lanes)
        add_test(NAME kernels/${name}/${variant} COMMAND "${Python3_EXECUTABLE}" -B run.py "${kernel}"
                 WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
        set_tests_properties(kernels/${name}/${variant} PROPERTIES LABELS "kernels;vector" TIMEOUT 120 ENVIRONMENT
            "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_EXTENSIONS=all;SOFTCL_ENGINE=vector;${${variant}}")
    endforeach()
endforeach()

# Code for a debugger skips steps that the others rely on.
foreach(name builtins/async_copies builtins/image_sampling engine/spin_lock enqueue/events language/cxx_for_opencl
             language/program_variables language/what_folds_away pipes/reservations printf/between_barriers
             sub_groups/divergent_lanes)
    add_test(NAME kernels/${name}/debug COMMAND "${Python3_EXECUTABLE}" -B run.py ${name}.cl
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(kernels/${name}/debug PROPERTIES LABELS "kernels;debugging" TIMEOUT 120 ENVIRONMENT
        "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_DEBUG=1;TMPDIR=${CMAKE_CURRENT_BINARY_DIR}")
endforeach()

add_test(NAME kernels/extended_instructions COMMAND "${Python3_EXECUTABLE}" -B extended_instructions.py "${LLVM_BIN}/clang"
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(kernels/extended_instructions PROPERTIES LABELS "kernels;spirv" TIMEOUT 300 ENVIRONMENT
    "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;SOFTCL_CACHE=off;SOFTCL_ENGINE=scalar")

# Runs test_NAME.py. Further arguments are its settings.
function(add_kernel_script name labels seconds)
    add_test(NAME kernels/${name} COMMAND "${Python3_EXECUTABLE}" -B test_${name}.py
             WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(kernels/${name} PROPERTIES LABELS "${labels}" TIMEOUT ${seconds} ENVIRONMENT
        "OCL_ICD_VENDORS=${PROJECT_BINARY_DIR}/vendors;${ARGN}")
endfunction()

add_kernel_script(background "kernels;vector" 120 SOFTCL_CACHE=off SOFTCL_ENGINE=vector)
add_kernel_script(exclusion "kernels;vector" 120 SOFTCL_CACHE=off SOFTCL_ENGINE=vector)
add_kernel_script(reuse "kernels;vector" 120 SOFTCL_ENGINE=vector)
add_kernel_script(warps kernels 180 SOFTCL_CACHE=off)
add_kernel_script(system_svm "kernels;vector" 120 SOFTCL_CACHE=off SOFTCL_ENGINE=vector ${hot})
add_kernel_script(history "kernels;vector" 180 SOFTCL_ENGINE=vector)
