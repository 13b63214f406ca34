# boundsmith_check(<library> [NAME <test>] [OPTIONS <option>...])
#
# Adds a CTest test that runs `boundsmith check --pipeline` on a library that add_halide_library has made. The
# test runs in the current source folder, so it finds the project's boundsmith.toml.

# Halide keeps no record of how it runs a generator. This stands in front of the function that does so, which
# CMake keeps under its name with another underscore.
get_property(boundsmith_is_in_front GLOBAL PROPERTY BOUNDSMITH_RECORDS_GENERATORS)
if(COMMAND _Halide_library_from_generator AND NOT boundsmith_is_in_front)
    set_property(GLOBAL PROPERTY BOUNDSMITH_RECORDS_GENERATORS ON)
    macro(_Halide_library_from_generator library)
        __Halide_library_from_generator(${ARGV})
        _boundsmith_record_generator(${ARGV})
    endmacro()
endif()

function(_boundsmith_record_generator library)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "FUNCTION_NAME;GENERATOR;GRADIENT_DESCENT;TYPE;USE_RUNTIME"
                          "COMMAND;DEPENDS;EXTRA_OUTPUTS;PARAMS;PLUGINS;TARGETS")
    set(command ${arg_COMMAND})
    # Only the first word of a test's command may be the name of a target.
    list(POP_FRONT command program)
    if(TARGET "${program}")
        set(program "$<TARGET_FILE:${program}>")
    endif()
    if(arg_PLUGINS)
        list(TRANSFORM arg_PLUGINS REPLACE ".+" "$<TARGET_FILE:\\0>")
        list(JOIN arg_PLUGINS "," plugins)
        list(APPEND command -p "${plugins}")
    endif()
    list(TRANSFORM arg_TARGETS APPEND -no_runtime)
    list(JOIN arg_TARGETS "," targets)
    set(output "${CMAKE_CURRENT_BINARY_DIR}/boundsmith/${library}")
    set_property(GLOBAL PROPERTY "BOUNDSMITH_OUTPUT_OF_${library}" "${output}")
    set_property(GLOBAL PROPERTY "BOUNDSMITH_COMMAND_OF_${library}"
                 "${program}" ${command} -n "${library}" -d "$<BOOL:${arg_GRADIENT_DESCENT}>" -g "${arg_GENERATOR}"
                 -f "${arg_FUNCTION_NAME}" -e object -o "${output}" "target=${targets}" ${arg_PARAMS})
endfunction()

function(boundsmith_check library)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "NAME" "OPTIONS")
    get_property(command GLOBAL PROPERTY "BOUNDSMITH_COMMAND_OF_${library}")
    if(DEFINED arg_UNPARSED_ARGUMENTS)
        message(FATAL_ERROR "boundsmith_check takes NAME and OPTIONS, and not: ${arg_UNPARSED_ARGUMENTS}")
    elseif(NOT command)
        message(FATAL_ERROR "boundsmith_check: '${library}' was not made by add_halide_library after find_package(boundsmith).")
    elseif(NOT TARGET boundsmith::program)
        message(FATAL_ERROR "boundsmith_check needs the boundsmith program, and this is the engine alone. Use the wheel, "
                            "or build with -DBOUNDSMITH_WORKBENCH=ON.")
    endif()
    if(NOT arg_NAME)
        set(arg_NAME "boundsmith.${library}")
    endif()
    get_property(output GLOBAL PROPERTY "BOUNDSMITH_OUTPUT_OF_${library}")
    file(MAKE_DIRECTORY "${output}")
    add_test(NAME "${arg_NAME}" WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
             COMMAND boundsmith::program check --pipeline ${arg_OPTIONS} -- ${command})
    set_tests_properties("${arg_NAME}" PROPERTIES LABELS boundsmith)
endfunction()
