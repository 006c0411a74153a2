if(NOT SOFTCL_TESTS)
    return()
endif()

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
foreach(folder ${folders})
    add_subdirectory("${folder}")
endforeach()
