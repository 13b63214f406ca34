# How every part of the project is compiled.

add_library(boundsmith_options INTERFACE)
target_include_directories(boundsmith_options INTERFACE "${PROJECT_SOURCE_DIR}")
target_link_libraries(boundsmith_options INTERFACE Halide::Halide)
target_compile_definitions(boundsmith_options INTERFACE ${boundsmith_halide_definitions})
# Rules cite their own file and line, relative to the repository. Designated initializers leave fields out
# on purpose. Constant float ends must round exactly as the source says.
target_compile_options(boundsmith_options INTERFACE
    "-fmacro-prefix-map=${PROJECT_SOURCE_DIR}/=" -ffp-contract=off -fPIC -fno-semantic-interposition
    -Wall -Wextra -Wconversion -Wno-missing-field-initializers
    "$<$<CXX_COMPILER_ID:Clang>:-Wno-return-type-c-linkage>")

# Halide.h takes seconds to parse, so it is precompiled. The engine runs inside every compile, and is
# optimized even where the rest is built for a quick start. GCC needs a header of its own for that.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
set(boundsmith_level_plain "")
set(boundsmith_level_fast "$<$<CONFIG:Release>:-O2>")
foreach(level IN ITEMS plain fast)
    add_library(boundsmith_header_${level} OBJECT EXCLUDE_FROM_ALL "${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp")
    target_link_libraries(boundsmith_header_${level} PRIVATE boundsmith_options)
    target_compile_options(boundsmith_header_${level} PRIVATE ${boundsmith_level_${level}})
    add_dependencies(boundsmith_header_${level} boundsmith_layers)
    target_precompile_headers(boundsmith_header_${level} PRIVATE <Halide.h> <filesystem> <future> <span>)
endforeach()

function(boundsmith_precompile target level)
    target_compile_options(${target} PRIVATE ${boundsmith_level_${level}})
    target_precompile_headers(${target} REUSE_FROM boundsmith_header_${level})
endfunction()

function(boundsmith_compile target level uses links)
    list(TRANSFORM uses PREPEND boundsmith_)
    target_link_libraries(${target} PUBLIC boundsmith_options ${uses} ${links})
    boundsmith_precompile(${target} ${level})
endfunction()

# A layer of the program. Rules register themselves and nothing need name them, so a layer is a set of
# objects that all get linked, and not an archive to pick from.
function(boundsmith_component name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "LEVEL" "FOLDERS;EXCEPT;SOURCES;USES;LINKS")
    if(NOT arg_LEVEL)
        set(arg_LEVEL plain)
    endif()
    foreach(folder IN LISTS arg_FOLDERS)
        file(GLOB found CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/${folder}/*.cpp")
        list(APPEND arg_SOURCES ${found})
    endforeach()
    list(REMOVE_ITEM arg_SOURCES ${arg_EXCEPT} "")
    add_library(boundsmith_${name} OBJECT ${arg_SOURCES})
    boundsmith_compile(boundsmith_${name} ${arg_LEVEL} "${arg_USES}" "${arg_LINKS}")
    set_target_properties(boundsmith_${name} PROPERTIES COMPILE_WARNING_AS_ERROR "${BOUNDSMITH_WERROR}")
    target_sources(boundsmith_${name} INTERFACE
        "$<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:$<TARGET_OBJECTS:boundsmith_${name}>>")
endfunction()

# The target's files that match a pattern are compiled as one, so what they share is instantiated once.
function(boundsmith_compile_together target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD "${BOUNDSMITH_UNITY}" UNITY_BUILD_MODE GROUP)
    foreach(pattern IN LISTS ARGN)
        get_target_property(sources ${target} SOURCES)
        list(FILTER sources INCLUDE REGEX "(^|/)${pattern}[^/]*$")
        string(MAKE_C_IDENTIFIER "${pattern}" group)
        set_source_files_properties(${sources} PROPERTIES UNITY_GROUP "${group}")
    endforeach()
endfunction()

function(boundsmith_program name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;USES;LINKS")
    add_executable(${name} ${arg_SOURCES})
    boundsmith_compile(${name} plain "${arg_USES}" "${arg_LINKS}")
endfunction()
