# Builds the engine into Halide itself, static or shared, with no change to its source:
#
#     cmake -S halide -B build -DCMAKE_PROJECT_Halide_INCLUDE=/path/to/boundsmith/cmake/BuiltIn.cmake

# Each argument is NAME=FILE. That file of Halide's is compiled with the prefix on that name.
function(boundsmith_rename prefix)
    foreach(use IN LISTS ARGN)
        string(REGEX MATCH "(.*)=(.*)" use "${use}")
        set_property(SOURCE "${Halide_SOURCE_DIR}/src/${CMAKE_MATCH_2}" TARGET_DIRECTORY Halide APPEND PROPERTY
                     COMPILE_DEFINITIONS "${CMAKE_MATCH_1}=${prefix}_${CMAKE_MATCH_1}")
    endforeach()
endfunction()

function(boundsmith_build_in root)
    set(replaced "^(.*/)?(Bounds|ClampUnsafeAccesses)\\.cpp$")
    get_target_property(sources Halide SOURCES)
    list(FILTER sources EXCLUDE REGEX "${replaced}")
    set_target_properties(Halide PROPERTIES SOURCES "${sources}")

    include("${root}/cmake/EntryPoints.cmake")
    boundsmith_rename(wrapped ${boundsmith_wrapped_calls})
    boundsmith_rename(stock ${boundsmith_kept_functions})

    # A rule registers itself and nothing need name it, so a linker would leave it out of a static Halide.
    # Each file of rules gets a symbol, and the file that Halide calls names them all.
    set(generated "${Halide_BINARY_DIR}/boundsmith")
    file(GLOB rules CONFIGURE_DEPENDS "${root}/rules/*.cpp")
    file(GLOB ours CONFIGURE_DEPENDS "${root}/rules/core/*.cpp" "${root}/src/*/*.cpp")
    list(FILTER ours EXCLUDE REGEX "/interpose/(plugin|symbols)\\.cpp$")
    foreach(rule IN LISTS rules)
        cmake_path(GET rule STEM name)
        file(CONFIGURE OUTPUT "${generated}/${name}.cpp" @ONLY CONTENT
             "#include \"rules/@name@.cpp\"\nchar boundsmith_has_@name@;\n")
        list(APPEND ours "${generated}/${name}.cpp")
        string(APPEND anchors "extern char boundsmith_has_${name};\n"
                              "char *boundsmith_needs_${name} = &boundsmith_has_${name};\n")
    endforeach()
    file(CONFIGURE OUTPUT "${generated}/symbols.cpp" @ONLY CONTENT "#include \"src/interpose/symbols.cpp\"\n@anchors@")

    add_library(Halide_boundsmith OBJECT ${ours} "${generated}/symbols.cpp")
    add_dependencies(Halide_boundsmith HalideIncludes)
    set_target_properties(Halide_boundsmith PROPERTIES
        CXX_STANDARD 20 CXX_SCAN_FOR_MODULES OFF POSITION_INDEPENDENT_CODE ON)
    target_include_directories(Halide_boundsmith PRIVATE "${root}")
    target_include_directories(Halide_boundsmith SYSTEM PRIVATE "${Halide_BINARY_DIR}/include")
    include("${root}/cmake/HalideFeatures.cmake")
    file(GLOB headers "${Halide_SOURCE_DIR}/src/*.h")
    boundsmith_find_halide_features(features ${headers})
    target_compile_definitions(Halide_boundsmith PRIVATE ${features} "$<TARGET_PROPERTY:Halide,INTERFACE_COMPILE_DEFINITIONS>")
    target_compile_options(Halide_boundsmith PRIVATE
        -ffp-contract=off -fno-semantic-interposition "$<$<NOT:$<BOOL:${Halide_ENABLE_RTTI}>>:-fno-rtti>")
    target_precompile_headers(Halide_boundsmith PRIVATE <Halide.h>)
    target_sources(Halide PRIVATE "$<TARGET_OBJECTS:Halide_boundsmith>")
    message(STATUS "Boundsmith: the proved engine replaces Bounds.cpp and ClampUnsafeAccesses.cpp")
endfunction()

if(Halide_VERSION_MAJOR LESS 19)
    message(FATAL_ERROR "Boundsmith's engine is for Halide 19 or later, and this tree is Halide ${Halide_VERSION}.")
endif()
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH boundsmith_root)
cmake_language(DEFER CALL boundsmith_build_in "${boundsmith_root}")
