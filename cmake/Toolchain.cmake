# The flags that every target shares, and the functions that the folders' build files use.

set(CMAKE_C_STANDARD 17)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

file(RELATIVE_PATH SOFTCL_LIBRARY_FOLDER "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")

add_compile_definitions(_GNU_SOURCE "SOFTCL_VERSION=\"${PROJECT_VERSION}\"")
add_compile_options(-Wall -Wextra "$<$<BOOL:${SOFTCL_WERROR}>:-Werror>")
include_directories("${PROJECT_SOURCE_DIR}")

if(SOFTCL_SANITIZE)
    # C only: LLVM's headers would change their layouts in the bridge, but its archives would not.
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=${SOFTCL_SANITIZE};-fno-sanitize-recover=all;-O1>")
    # Libraries take the sanitizers' functions from the program.
    string(APPEND CMAKE_EXE_LINKER_FLAGS " -fsanitize=${SOFTCL_SANITIZE}")
endif()
if(SOFTCL_SANITIZE MATCHES address)
    add_compile_options("$<$<COMPILE_LANGUAGE:C>:-fsanitize=fuzzer-no-link>")
endif()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# The name of the folders under runtime/arch/ and compiler/arch/ that hold this CPU's code.
set(SOFTCL_ARCH "${CMAKE_SYSTEM_PROCESSOR}")

# Makes the target PkgConfig::<name>, or stops and names the Debian package that provides the library.
function(softcl_require name module package)
    pkg_check_modules(${name} QUIET IMPORTED_TARGET GLOBAL ${module})
    if(NOT ${name}_FOUND)
        message(FATAL_ERROR "softcl needs ${module}: install the package ${package}")
    endif()
endfunction()

# Sets <variable> to the sources under the current folder, leaving out other architectures' code.
function(softcl_sources variable)
    file(GLOB_RECURSE all CONFIGURE_DEPENDS *.c *.cpp *.S)
    set(portable ${all})
    list(FILTER portable EXCLUDE REGEX "/arch/[^/]+/[^/]+$")
    list(FILTER all INCLUDE REGEX "/arch/${SOFTCL_ARCH}/[^/]+$")
    set(${variable} ${portable} ${all} PARENT_SCOPE)
endfunction()
