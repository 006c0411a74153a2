if(NOT SOFTCL_TESTS)
    return()
endif()

# CTest reads this file, and every test inherits its environment.
file(CONFIGURE OUTPUT environment.cmake CONTENT "set(ENV{SOFTCL_VERIFY} 1)\n")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${CMAKE_CURRENT_BINARY_DIR}/environment.cmake")

file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM folders REPLACE "/CMakeLists.txt$" "")
if(SOFTCL_SANITIZE)
    list(FILTER folders INCLUDE REGEX "/(api|fuzz|runtime|shortage)$")
endif()
foreach(folder ${folders})
    add_subdirectory("${folder}")
endforeach()
