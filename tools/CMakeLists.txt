softcl_require(JANSSON jansson libjansson-dev)
softcl_require(MINIZIP minizip libminizip-dev)

softcl_sources(sources)
list(FILTER sources EXCLUDE REGEX "/tools/child/")

# The benchmark's kernels are part of the command.
file(GLOB kernels CONFIGURE_DEPENDS bench/kernels/*.cl)
list(TRANSFORM kernels REPLACE "^.*/(.*)\\.cl$" ".asciz \"\\1\"\n.incbin \"\\0\"\n.byte 0" OUTPUT_VARIABLE entries)
list(JOIN entries "\n" entries)
file(CONFIGURE OUTPUT kernels.S CONTENT ".section .note.GNU-stack\n.section .rodata\n.globl scl_bench_kernels
scl_bench_kernels:\n${entries}\n.byte 0\n")
set_source_files_properties("${CMAKE_CURRENT_BINARY_DIR}/kernels.S" PROPERTIES OBJECT_DEPENDS "${kernels}")

add_executable(softcl_command ${sources} "${CMAKE_CURRENT_BINARY_DIR}/kernels.S"
               ../runtime/base/settings.c ../runtime/base/spelling.c ../runtime/base/log.c ../runtime/base/stream.c
               ../runtime/process/cgroup.c)
set_target_properties(softcl_command PROPERTIES OUTPUT_NAME softcl RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(softcl_command PRIVATE PkgConfig::JANSSON PkgConfig::MINIZIP m ${CMAKE_DL_LIBS})
file(RELATIVE_PATH data_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_DATADIR}/softcl")
target_compile_definitions(softcl_command PRIVATE "SOFTCL_LIBRARY_FOLDER=\"${SOFTCL_LIBRARY_FOLDER}\""
                                                  "SOFTCL_DATA_FOLDER=\"${data_folder}\"")
configure_file(../docs/baseline.json "${PROJECT_BINARY_DIR}/baseline.json" COPYONLY)
install(TARGETS softcl_command RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")
install(FILES valgrind.supp ../docs/baseline.json DESTINATION "${CMAKE_INSTALL_DATADIR}/softcl")
install(FILES share/softcl.1 DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES share/softcl.bash DESTINATION "${CMAKE_INSTALL_DATADIR}/bash-completion/completions" RENAME softcl)

file(RELATIVE_PATH command_from_package "${CMAKE_INSTALL_FULL_DATADIR}/cmake/softcl" "${CMAKE_INSTALL_FULL_BINDIR}")
configure_file(share/softcl-config.cmake.in softcl-config.cmake @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/softcl-config.cmake" DESTINATION "${CMAKE_INSTALL_DATADIR}/cmake/softcl")

# It lies beside the libraries, where the driver looks for it.
add_executable(softcl_child child/main.c child/paths.c)
set_target_properties(softcl_child PROPERTIES OUTPUT_NAME softcl-compiler ENABLE_EXPORTS ON
                                              RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(softcl_child PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
install(TARGETS softcl_child RUNTIME DESTINATION "${CMAKE_INSTALL_LIBDIR}")

# gdb looks for a library's script beside it, under this name.
set(script libsoftcl-debug.so-gdb.py)
configure_file(gdb/softcl.py "${PROJECT_BINARY_DIR}/${script}" COPYONLY)
target_compile_definitions(softcl_command PRIVATE "SOFTCL_GDB_SCRIPT=\"${script}\"")
file(GLOB modules CONFIGURE_DEPENDS gdb/softcl_gdb/*.py)
foreach(module ${modules})
    cmake_path(GET module FILENAME name)
    configure_file("${module}" "${PROJECT_BINARY_DIR}/softcl_gdb/${name}" COPYONLY)
endforeach()
install(FILES ${modules} DESTINATION "${CMAKE_INSTALL_LIBDIR}/softcl_gdb")
install(FILES gdb/softcl.py DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME ${script})
