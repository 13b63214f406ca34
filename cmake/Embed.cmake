# Compiles whole files into the target, as the map that `header` declares by the name `table`. Each entry is a
# file's path in the repository and its text. A header loses its includes of our other headers, so that
# several can be pasted into one program. Editing a file needs no new configuration.
function(boundsmith_embed target header table)
    set(source "${CMAKE_CURRENT_BINARY_DIR}/generated/${target}_files.cpp")
    list(TRANSFORM ARGN PREPEND "${PROJECT_SOURCE_DIR}/" OUTPUT_VARIABLE paths)
    add_custom_command(OUTPUT "${source}" DEPENDS ${paths} "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        COMMAND "${CMAKE_COMMAND}" "-Dsource=${source}" "-Dheader=${header}" "-Dtable=${table}" "-Dfiles=${ARGN}"
                -P "${CMAKE_CURRENT_FUNCTION_LIST_FILE}"
        WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" VERBATIM)
    target_sources(${target} PRIVATE "${source}")
    set_source_files_properties("${source}" PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
    set(content "#include \"${header}\"\n\ndecltype(${table}) ${table}{\n")
    foreach(path IN LISTS files)
        file(READ "${path}" text)
        if(path MATCHES "\\.h$")
            string(REGEX REPLACE "#include \"[^\n]*\n" "" text "${text}")
        endif()
        string(APPEND content "{\"${path}\", R\"embedded(${text})embedded\"},\n")
    endforeach()
    file(WRITE "${source}" "${content}};\n")
endif()
