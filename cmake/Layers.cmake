# The layers, from the bottom up. A file may include its own folder and those before it, and the header for
# Halide's versions. As a script, this checks the tree in the working folder, and every build runs it first.
set(boundsmith_layers
    rules/core rules
    src src/ir src/bounds src/ranges src/boxes src/func_value_bounds src/repairs src/sliding_window
    src/clamp_unsafe_accesses
    src/add_image_checks src/sanitizer src/interpose src/interpose/front
    verifier/locator verifier/support verifier/parser verifier/smt verifier/eval verifier/prove verifier/statements
    verifier/recorder verifier/audit verifier/pipelines verifier/check
    fuzz/parser fuzz/cases fuzz/generate fuzz/oracle fuzz/campaign fuzz/bisect
    tools/report tools/findings tools/cli)

if(NOT CMAKE_SCRIPT_MODE_FILE)
    add_custom_target(boundsmith_layers COMMAND "${CMAKE_COMMAND}" -P "${CMAKE_CURRENT_LIST_FILE}"
                      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}" COMMENT "Checking the layers" VERBATIM)
    return()
endif()

cmake_minimum_required(VERSION 3.28)
set(version_header src/ir/halide_version.h)
set(version_dependent "HALIDE_VERSION_|\"_ZN|(For|Load|Store)::make\\(|\\.mutate\\(|\"\\.loop_(min|max|extent)")
# What is compiled into Halide needs nothing but Halide, the C++ library and these of the system's.
set(allowed_in_halide "^([a-z_]+|Halide\\.h|(dlfcn|fcntl|link|unistd|sys/mman)\\.h)$")

function(refuse file reason)
    message(SEND_ERROR " ${file} ${reason}")
endfunction()

function(check_include file layer line)
    if(NOT line MATCHES "include[ \t]*([<\"])([^>\"]*)")
        refuse("${file}" "has an include that names no file: ${line}")
        return()
    endif()
    set(bracket "${CMAKE_MATCH_1}")
    set(included "${CMAKE_MATCH_2}")
    if(bracket STREQUAL "<" AND NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${included}")
        if(file MATCHES "^(rules|src)/" AND NOT included MATCHES "${allowed_in_halide}")
            refuse("${file}" "includes <${included}>, but it is compiled into Halide and may need only Halide.")
        endif()
        return()
    endif()
    cmake_path(GET included PARENT_PATH folder)
    list(FIND boundsmith_layers "${folder}" other)
    if(other EQUAL -1)
        refuse("${file}" "includes ${included}, which is not a path from the root to a layer.")
    elseif(other GREATER layer AND NOT included STREQUAL version_header)
        refuse("${file}" "includes ${included}, which is in a higher layer.")
    endif()
endfunction()

foreach(top IN ITEMS rules src verifier fuzz tools)
    file(GLOB_RECURSE files RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" ${top}/*.cpp ${top}/*.h)
    foreach(file IN LISTS files)
        cmake_path(GET file PARENT_PATH folder)
        list(FIND boundsmith_layers "${folder}" layer)
        if(layer EQUAL -1)
            refuse("${file}" "is in no layer. Add ${folder} to the list in cmake/Layers.cmake.")
            continue()
        endif()
        file(STRINGS "${file}" lines REGEX "^[ \t]*#[ \t]*include")
        foreach(line IN LISTS lines)
            check_include("${file}" ${layer} "${line}")
        endforeach()
        file(STRINGS "${file}" line REGEX "${version_dependent}" LIMIT_COUNT 1)
        if(NOT line STREQUAL "" AND NOT file STREQUAL version_header)
            refuse("${file}" "depends on Halide's version. Use ${version_header} for: ${line}")
        endif()
    endforeach()
endforeach()
