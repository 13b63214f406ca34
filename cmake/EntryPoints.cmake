# Reads the table of Halide's entry points, for the steps of a build that need their names:
#   boundsmith_entry_points   the name of each function
#   boundsmith_marked_members OWNER::NAME, for each member that the locator is told of
#   boundsmith_wrapped_calls  NAME=FILE, for each pass that is wrapped and the file of Halide's that calls it
#   boundsmith_kept_functions NAME=FILE, for each file in which a replaced name still means Halide's own function
block(PROPAGATE boundsmith_entry_points boundsmith_marked_members boundsmith_wrapped_calls boundsmith_kept_functions)
    cmake_path(SET table NORMALIZE "${CMAKE_CURRENT_LIST_DIR}/../src/ir/halide_version.h")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${table}")
    file(READ "${table}" text)
    string(REGEX MATCHALL "\n +[A-Z_]+\\([^\n]*\\)" rows "${text}")
    foreach(row IN LISTS rows)
        if(row MATCHES "BOX_QUERIES\\(ROW, ([a-z_]+), ([a-z_]+)")
            list(APPEND boundsmith_entry_points ${CMAKE_MATCH_1} ${CMAKE_MATCH_2})
        elseif(row MATCHES "MEMBER\\([^,]+, ([A-Za-z:]+), ([a-z_]+),")
            list(APPEND boundsmith_marked_members "${CMAKE_MATCH_1}::${CMAKE_MATCH_2}")
        elseif(row MATCHES "RANGE\\([^,]+, ([a-z_]+), .*\"(.+)\"\\)")
            list(APPEND boundsmith_entry_points ${CMAKE_MATCH_1})
            string(REPLACE " " ";${CMAKE_MATCH_1}=" calls "${CMAKE_MATCH_1}=${CMAKE_MATCH_2}")
            list(APPEND boundsmith_kept_functions ${calls})
        elseif(row MATCHES "ROW\\([^,]+, ([a-z_]+), .*\"(.+)\"\\)")
            list(APPEND boundsmith_entry_points ${CMAKE_MATCH_1})
            list(APPEND boundsmith_wrapped_calls "${CMAKE_MATCH_1}=${CMAKE_MATCH_2}")
        elseif(row MATCHES "ROW\\([^,]+, ([a-z]+_[a-z_]+),")
            list(APPEND boundsmith_entry_points ${CMAKE_MATCH_1})
        endif()
    endforeach()
    list(REMOVE_DUPLICATES boundsmith_kept_functions)
endblock()
