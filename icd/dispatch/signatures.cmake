# cmake -DEXPANDED=FILE -DSOURCES=FILE;... -DOUTPUT=FILE -P signatures.cmake
# Lists the result and the parameters of each entry point, for the trace. EXPANDED has been through the preprocessor, and
# comes first, so a function that the API's headers declare has the names that they give.

foreach(path ${EXPANDED} ${SOURCES})
    file(READ "${path}" text)
    string(REGEX REPLACE "\nextern ([a-z_]+ ?\\*?)[ \n]+cl" "\n\\1 cl" text "${text}")
    # A callback's own parameters would look like the function's.
    string(REGEX REPLACE "void ?\\([A-Z_ ]*\\* *([a-z_]+)\\)\\([^)]*\\)" "void *\\1" text "${text}")
    string(REGEX REPLACE "([a-z_]+)\\[[0-9]*\\]" "*\\1" text "${text}")
    string(REGEX MATCHALL "\n(void|cl_[a-z_]+)[ *]+cl[A-Z][A-Za-z0-9]+\\([^()]*\\)" declarations "${text}")
    foreach(declaration ${declarations})
        string(REGEX REPLACE "[ \t\n]+" " " declaration "${declaration}")
        string(REGEX MATCH "^ ([a-z_]+ ?\\*|[a-z_]+) ?(cl[A-Z][A-Za-z0-9]+)\\( ?(.*[^ ]) ?\\)$" found "${declaration}")
        if(found AND NOT has_${CMAKE_MATCH_2})
            set(has_${CMAKE_MATCH_2} TRUE)
            string(APPEND rows "{\"${CMAKE_MATCH_2}\", \"${CMAKE_MATCH_1}\", \"${CMAKE_MATCH_3}\"},\n")
        endif()
    endforeach()
endforeach()
file(WRITE "${OUTPUT}" "${rows}")
