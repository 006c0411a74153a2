softcl_require(JANSSON jansson libjansson-dev)

softcl_sources(sources)
list(FILTER sources EXCLUDE REGEX "/tools/child/")
add_executable(softcl_command ${sources})
set_target_properties(softcl_command PROPERTIES OUTPUT_NAME softcl RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
target_link_libraries(softcl_command PRIVATE PkgConfig::JANSSON ${CMAKE_DL_LIBS})
file(RELATIVE_PATH library_folder "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
target_compile_definitions(softcl_command PRIVATE "SOFTCL_LIBRARY_FOLDER=\"${library_folder}\"")
install(TARGETS softcl_command RUNTIME DESTINATION "${CMAKE_INSTALL_BINDIR}")

# It lies beside the libraries, where the driver looks for it.
if(NOT SOFTCL_COMPILER_FROM)
    add_executable(softcl_child child/main.c)
    set_target_properties(softcl_child PROPERTIES OUTPUT_NAME softcl-compiler
                                                  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
    target_link_libraries(softcl_child PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
    install(TARGETS softcl_child RUNTIME DESTINATION "${CMAKE_INSTALL_LIBDIR}")
endif()

# gdb looks for a library's script beside it, under this name.
set(script libsoftcl-debug.so-gdb.py)
configure_file(gdb/softcl.py "${PROJECT_BINARY_DIR}/${script}" COPYONLY)
target_compile_definitions(softcl_command PRIVATE "SOFTCL_GDB_SCRIPT=\"${script}\"")
install(FILES gdb/softcl.py DESTINATION "${CMAKE_INSTALL_LIBDIR}" RENAME ${script})
