# libsoftcl.so, and the file that tells an ICD loader where it is.

softcl_sources(sources)
add_library(softcl_icd OBJECT ${sources})
target_link_libraries(softcl_icd PUBLIC softcl_runtime)

# The file that is expanded includes the API's headers, and spells its own parameters with a macro.
set(signatures "${CMAKE_CURRENT_BINARY_DIR}/signatures.inc")
add_custom_command(OUTPUT "${signatures}" DEPENDS dispatch/signatures.cmake ${sources} VERBATIM
                   COMMAND "${CMAKE_C_COMPILER}" -E -P -I "${PROJECT_SOURCE_DIR}" -o expanded.i
                           "${CMAKE_CURRENT_SOURCE_DIR}/replay/record.c"
                   COMMAND "${CMAKE_COMMAND}" -DEXPANDED=expanded.i "-DSOURCES=${sources}" "-DOUTPUT=${signatures}"
                           -P "${CMAKE_CURRENT_SOURCE_DIR}/dispatch/signatures.cmake")
target_sources(softcl_icd PRIVATE "${signatures}")
target_include_directories(softcl_icd PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

# Ninja would take a target named softcl for the command's file.
add_library(softcl_driver MODULE)
set_target_properties(softcl_driver PROPERTIES OUTPUT_NAME softcl)
target_link_libraries(softcl_driver PRIVATE softcl_icd softcl_runtime)
# The loader exports the entry points' names too, so the library must bind them to its own functions. Its threads run
# for as long as the process does, so it must stay mapped.
target_link_options(softcl_driver PRIVATE LINKER:-Bsymbolic LINKER:-z,nodelete
                                          LINKER:--build-id LINKER:--as-needed LINKER:--exclude-libs,ALL)
if(NOT SOFTCL_SANITIZE)
    target_link_options(softcl_driver PRIVATE LINKER:--no-undefined)
endif()

file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/vendors/softcl.icd" CONTENT "$<TARGET_FILE:softcl_driver>\n")

install(TARGETS softcl_driver LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}")
install(CODE "set(library_folder [[${CMAKE_INSTALL_LIBDIR}]])
              set(scratch_folder [[${CMAKE_CURRENT_BINARY_DIR}]])
              include([[${PROJECT_SOURCE_DIR}/cmake/InstallIcd.cmake]])"
        COMPONENT registration)
