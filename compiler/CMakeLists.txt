# softcl_compiler_parts is the whole compiler as a static library, for tests to link.
# libsoftcl-compiler.so is the same behind one symbol, and is what the driver loads.

softcl_require(SPIRV_HEADERS SPIRV-Headers spirv-headers)
softcl_require(SPIRV_TOOLS SPIRV-Tools spirv-tools)

softcl_sources(sources)
list(FILTER sources EXCLUDE REGEX "/layout/")
add_library(softcl_compiler_parts STATIC ${sources})
target_link_libraries(softcl_compiler_parts PUBLIC softcl_llvm PkgConfig::SPIRV_TOOLS
                                                   $<TARGET_NAME_IF_EXISTS:softcl_builtins>)
target_compile_options(softcl_compiler_parts PRIVATE -ffunction-sections -fdata-sections)
# Debug information for Clang's headers would double the time that the bridge takes to compile.
target_compile_options(softcl_compiler_parts PRIVATE "$<$<COMPILE_LANGUAGE:CXX>:-fno-rtti;-fno-exceptions;-O1;-g1>")
target_compile_definitions(softcl_compiler_parts PRIVATE "CLANG_RESOURCE_DIR=\"${CLANG_RESOURCE_DIR}\""
                                                         $<$<BOOL:${SOFTCL_SHARED_LLVM}>:SOFTCL_SHARED_LLVM>)

add_dependencies(softcl_compiler_parts softcl_builtins)
set(declarations "${PROJECT_BINARY_DIR}/builtins/declarations.h")
set_source_files_properties(frontend/compile.c PROPERTIES OBJECT_DEPENDS "${declarations}"
                                                          COMPILE_DEFINITIONS "DECLARATIONS_PATH=\"${declarations}\"")

set(wraps LINKER:--wrap=abort,--wrap=exit,--wrap=arc4random
          LINKER:--wrap=__cxa_atexit,--wrap=_ZN5clang22isStackNearlyExhaustedEv)
file(CONFIGURE OUTPUT exports.map CONTENT "{ global: scl_compiler_run; local: *; };\n")
file(CONFIGURE OUTPUT empty.cpp CONTENT "")
add_library(softcl_compiler MODULE compiler.c "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
set_target_properties(softcl_compiler PROPERTIES OUTPUT_NAME softcl-compiler)
target_link_libraries(softcl_compiler PRIVATE softcl_compiler_parts)
target_link_options(softcl_compiler PRIVATE
    LINKER:--undefined=scl_compiler_run "LINKER:--version-script=${CMAKE_CURRENT_BINARY_DIR}/exports.map"
    LINKER:-Bsymbolic LINKER:-z,nodelete LINKER:--build-id LINKER:--as-needed ${wraps})

# conda-forge's LLVM is a third larger than Debian's, and the wheel must stay under 50 MB.
if(SOFTCL_CONDA)
    target_link_options(softcl_compiler PRIVATE LINKER:--icf=all LINKER:-O2)
endif()

# Static initialisers run at every start, so their code is kept together and touches few pages.
set(layout "${CMAKE_CURRENT_SOURCE_DIR}/library.ld")
target_link_options(softcl_compiler PRIVATE "LINKER:-T,${layout}" LINKER:-z,keep-text-section-prefix)
set_target_properties(softcl_compiler PROPERTIES LINK_DEPENDS "${layout}")

# So are the functions that most compilations run.
if(SOFTCL_ARCH STREQUAL x86_64 AND NOT (CMAKE_CROSSCOMPILING OR SOFTCL_SHARED_LLVM OR SOFTCL_SANITIZE))
    add_executable(rehearse layout/rehearse.c "${CMAKE_CURRENT_BINARY_DIR}/empty.cpp")
    target_link_libraries(rehearse PRIVATE softcl_compiler_parts)
    target_link_options(rehearse PRIVATE -no-pie LINKER:--strip-debug ${wraps})
    set(order "${CMAKE_CURRENT_BINARY_DIR}/order.txt")
    add_custom_command(OUTPUT "${order}" DEPENDS rehearse VERBATIM
        COMMAND "${LLVM_BIN}/llvm-nm" --defined-only --numeric-sort $<TARGET_FILE:rehearse> | $<TARGET_FILE:rehearse> "${order}")
    target_sources(softcl_compiler PRIVATE "${order}")
    target_link_options(softcl_compiler PRIVATE "LINKER:--symbol-ordering-file=${order},--no-warn-symbol-ordering")
    set_property(TARGET softcl_compiler APPEND PROPERTY LINK_DEPENDS "${order}")
endif()

include(CheckSymbolExists)
check_symbol_exists(DT_RELR elf.h HAVE_DT_RELR)
option(SOFTCL_PACK_RELOCATIONS "Start sooner and in less memory, but need glibc 2.36 to run" ${HAVE_DT_RELR})
target_link_options(softcl_compiler PRIVATE "$<$<BOOL:${SOFTCL_PACK_RELOCATIONS}>:LINKER:-z,pack-relative-relocs>")

install(TARGETS softcl_compiler LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
