# A libFuzzer target for each thing that softcl parses itself. The tests replay the seeds; scripts/fuzz searches on.

if(NOT SOFTCL_SANITIZE MATCHES address)
    return()
endif()

softcl_require(JANSSON jansson libjansson-dev)
softcl_require(MINIZIP minizip libminizip-dev)

set(seeds "${CMAKE_CURRENT_BINARY_DIR}/seeds")
file(COPY seeds/ DESTINATION "${seeds}")
file(COPY ../api/binaries/ DESTINATION "${seeds}/binary" FILES_MATCHING PATTERN *.bin)
file(COPY ../tools/results/ DESTINATION "${seeds}/results")
file(COPY ../debugging/captures/ DESTINATION "${seeds}/capture")
file(MAKE_DIRECTORY "${seeds}/object" "${seeds}/spirv")

add_custom_command(OUTPUT "${seeds}/object/seed.o" DEPENDS object_seed.c VERBATIM
    COMMAND "${CMAKE_C_COMPILER}" -O1 -fPIC -c "${CMAKE_CURRENT_SOURCE_DIR}/object_seed.c" -I "${PROJECT_SOURCE_DIR}"
            -o "${seeds}/object/seed.o")
file(GLOB modules CONFIGURE_DEPENDS ../kernels/spirv/*.spvasm)
foreach(module ${modules})
    cmake_path(GET module STEM name)
    add_custom_command(OUTPUT "${seeds}/spirv/${name}" DEPENDS "${module}" VERBATIM
                       COMMAND spirv-as "${module}" -o "${seeds}/spirv/${name}")
    list(APPEND assembled "${seeds}/spirv/${name}")
endforeach()
add_custom_target(fuzz_seeds ALL DEPENDS "${seeds}/object/seed.o" ${assembled})

foreach(name options binary object printf spirv results capture)
    add_executable(fuzz_${name} ${name}.c)
    target_link_libraries(fuzz_${name} PRIVATE softcl_runtime)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz/${name} COMMAND fuzz_${name} -runs=0 "${seeds}/${name}")
    set_tests_properties(fuzz/${name} PROPERTIES LABELS fuzz TIMEOUT 120)
endforeach()

# The reader is compiled again here, so that it is instrumented even if the compiler is borrowed.
file(GLOB_RECURSE reader CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/compiler/spirv/*.c")
target_sources(fuzz_spirv PRIVATE ${reader})
target_link_libraries(fuzz_spirv PRIVATE softcl_compiler_parts)
# Only the C compiler is sure to be Clang, which has libFuzzer.
set_target_properties(fuzz_spirv PROPERTIES LINKER_LANGUAGE C)

file(GLOB runner CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/tools/cts/*.c")
target_sources(fuzz_results PRIVATE ${runner} ../../tools/command.c ../../tools/driver.c ../../tools/text.c)
target_compile_definitions(fuzz_results PRIVATE SOFTCL_LIBRARY_FOLDER="." SOFTCL_DATA_FOLDER=".")
target_link_libraries(fuzz_results PRIVATE PkgConfig::JANSSON)
target_link_options(fuzz_results PRIVATE LINKER:--wrap=scl_command_fail,--wrap=json_dumps)

set(capture_parts archive comparison format reader relocation)
list(TRANSFORM capture_parts REPLACE ".+" "../../tools/capture/\\0.c")
target_sources(fuzz_capture PRIVATE ${capture_parts} ../../tools/command.c ../../tools/text.c)
target_link_libraries(fuzz_capture PRIVATE PkgConfig::JANSSON PkgConfig::MINIZIP)
