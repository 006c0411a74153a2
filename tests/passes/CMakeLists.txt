# Each .cl file here checks, with FileCheck, the IR that the compiler's steps leave. Its first line is
# `// LOWER: WORD...`, with the words that lower.c takes.

find_program(FILECHECK FileCheck HINTS "${LLVM_BIN}")
if(NOT FILECHECK)
    message(FATAL_ERROR "softcl's tests need FileCheck: install the package llvm-22-tools, or set SOFTCL_TESTS=OFF")
endif()

add_executable(lower lower.c)
target_compile_definitions(lower PRIVATE "COMPILER_LIBRARY=\"$<TARGET_FILE:softcl_compiler>\"")
add_dependencies(lower softcl_compiler)

file(GLOB kernels CONFIGURE_DEPENDS *.cl)
foreach(kernel ${kernels})
    cmake_path(GET kernel STEM name)
    add_test(NAME passes/${name}
             COMMAND sh -c "\"$0\" \"$2\" $(sed -n '1s|// LOWER:||p' \"$2\") | \"$1\" \"$2\""
                     $<TARGET_FILE:lower> "${FILECHECK}" "${kernel}")
    set_tests_properties(passes/${name} PROPERTIES LABELS passes TIMEOUT 60)
endforeach()

find_package(Python3 3.9 REQUIRED COMPONENTS Interpreter)
add_test(NAME passes/steps COMMAND Python3::Interpreter -B steps.py $<TARGET_FILE:lower> "${FILECHECK}"
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties(passes/steps PROPERTIES LABELS passes TIMEOUT 300)
