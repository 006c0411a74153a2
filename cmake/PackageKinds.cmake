# How the two packages differ. CPack reads this once for each.

if(CPACK_GENERATOR STREQUAL DEB)
    set(components Unspecified notices registration)
    # The .icd file must name the library where it will be, not where it is packed.
    set(CPACK_SET_DESTDIR ON)
    set(CPACK_INSTALL_PREFIX /usr)
else()
    set(components Unspecified notices bundle)
    if(CPACK_SOFTCL_PACKS_RELOCATIONS)
        message(FATAL_ERROR "The tarball must run on glibc 2.35: configure with -DSOFTCL_PACK_RELOCATIONS=OFF")
    endif()
endif()

set(CPACK_INSTALL_CMAKE_PROJECTS)
foreach(component ${components})
    list(APPEND CPACK_INSTALL_CMAKE_PROJECTS "${CPACK_SOFTCL_BINARY_DIR}" softcl ${component} /)
endforeach()
