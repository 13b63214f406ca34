# Reads the table of Halide's entry points, for the steps of a build that need their names:
#   boundsmith_entry_points   the name of each function
#   boundsmith_wrapped_calls  NAME=FILE, for each pass that is wrapped and the file of Halide's that calls it
block(PROPAGATE boundsmith_entry_points boundsmith_wrapped_calls)
    cmake_path(SET table NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../src/ir/halide_version.h")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
    file(READ "${table}" text)
    string(REGEX MATCHALL "\n +[A-Z_]+\\([^\n]*\\)" rows "${text}")
    foreach(row IN LISTS rows)
        if(row MATCHES "BOX_QUERIES\\(ROW, ([a-z_]+), ([a-z_]+)")
            list(APPEND boundsmith_entry_points ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
        elseif(row MATCHES "ROW\\([^,]+, ([a-z_]+), .*\"(.+)\"\\)")
            list(APPEND boundsmith_entry_points ${CMAKE_MATCH_1})
            list(APPEND boundsmith_wrapped_calls "${CMAKE_MATCH_1}=${CMAKE_MATCH_2}")
        elseif(row MATCHES "ROW\\([^,]+, ([a-z]+_[a-z_]+),")
            list(APPEND boundsmith_entry_points ${CMAKE_MATCH_1})
        endif()
    endforeach()
endblock()
