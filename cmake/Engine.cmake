# boundsmith::engine, as two libraries. The front one has Halide's symbols and needs no Halide, so any
# process may load it. On the first call it checks the Halide that is calling, and loads the engine proper.

get_target_property(halide_kind Halide::Halide TYPE)
if(NOT halide_kind STREQUAL "SHARED_LIBRARY")
    message(FATAL_ERROR "boundsmith::engine stands in front of a shared libHalide, and this one is static. "
                        "Build the engine into it with cmake/BuiltIn.cmake: docs/engine.md says how.")
endif()

# Each library exports Halide's entry points, and nothing else of Halide's that it happens to instantiate.
include(EntryPoints)
list(TRANSFORM boundsmith_entry_points REPLACE ".+" "\\0[!a-z_]*" OUTPUT_VARIABLE exported)
list(APPEND exported "Box::maybe_unused*" "operator??*Box?const*")
list(JOIN exported ";\nHalide::Internal::" exported)
file(CONFIGURE OUTPUT generated/exports.map @ONLY CONTENT
     "{ global: boundsmith_*; extern \"C++\" {\nHalide::Internal::@exported@;\n}; local: *; };\n")

list(TRANSFORM boundsmith_marked_members REPLACE ".+" "Halide::\\0[!a-z_]*" OUTPUT_VARIABLE members)
list(JOIN members ";\n" members)
file(CONFIGURE OUTPUT generated/front_exports.map @ONLY CONTENT
     "{ global: boundsmith_*; extern \"C++\" {\nHalide::Internal::@exported@;\n@members@;\n}; local: *; };\n")

function(boundsmith_library name kind)
    add_library(${name} ${kind} ${ARGN})
    # Compiled against Halide, but linked to none.
    target_link_libraries(${name} PRIVATE "$<COMPILE_ONLY:boundsmith_options>")
    if(kind STREQUAL "SHARED" AND NOT CMAKE_BUILD_TYPE STREQUAL "Release")
        # Unless it is optimized, a constant in main's Halide.h calls libHalide as the library is loaded.
        target_compile_options(${name} PRIVATE -O2)
    else()
        boundsmith_precompile(${name} fast)
    endif()
    set(exports "${PROJECT_BINARY_DIR}/generated/exports.map")
    if(kind STREQUAL "SHARED")
        set(exports "${PROJECT_BINARY_DIR}/generated/front_exports.map")
    endif()
    target_link_options(${name} PRIVATE "LINKER:--version-script=${exports}" LINKER:-Bsymbolic-functions)
    set_target_properties(${name} PROPERTIES
        LINK_DEPENDS "${exports}" DEFINE_SYMBOL "" POSITION_INDEPENDENT_CODE OFF
        LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" COMPILE_WARNING_AS_ERROR "${BOUNDSMITH_WERROR}")
endfunction()

boundsmith_library(boundsmith_plugin MODULE
                   src/interpose/symbols.cpp src/interpose/range_symbols.cpp src/interpose/plugin.cpp
                   src/interpose/wrappers.cpp
                   "$<TARGET_OBJECTS:boundsmith_rules>" "$<TARGET_OBJECTS:boundsmith_engine>")
set_target_properties(boundsmith_plugin PROPERTIES OUTPUT_NAME boundsmith_engine)

boundsmith_library(boundsmith_front SHARED
                   src/interpose/front/dispatch.cpp src/interpose/front/forwarders.cpp
                   src/interpose/front/loaded_halide.cpp src/interpose/front/query_clock.cpp
                   src/interpose/front/marked_members.cpp)
set_target_properties(boundsmith_front PROPERTIES OUTPUT_NAME boundsmith)
target_compile_definitions(boundsmith_front PRIVATE
    BOUNDSMITH_ENGINE_LIBRARY="$<TARGET_FILE_NAME:boundsmith_plugin>"
    BOUNDSMITH_LOCATOR_LIBRARY="${CMAKE_SHARED_MODULE_PREFIX}boundsmith_locator${CMAKE_SHARED_MODULE_SUFFIX}"
    BOUNDSMITH_RECORDER_LIBRARY="${CMAKE_SHARED_MODULE_PREFIX}boundsmith_recorder${CMAKE_SHARED_MODULE_SUFFIX}")
target_link_options(boundsmith_front PRIVATE LINKER:--no-undefined)
target_link_libraries(boundsmith_front PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(boundsmith_front boundsmith_plugin)

# Link options come before all libraries, so the front one precedes Halide however the user orders them. A
# program need not name any of its symbols, so it must be kept on purpose.
add_library(boundsmith_interposed INTERFACE)
add_library(boundsmith::engine ALIAS boundsmith_interposed)
set_target_properties(boundsmith_interposed PROPERTIES EXPORT_NAME engine)
target_include_directories(boundsmith_interposed INTERFACE
    "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:include>")
target_link_libraries(boundsmith_interposed INTERFACE boundsmith_front Halide::Halide)
target_link_options(boundsmith_interposed INTERFACE
    LINKER:--push-state,--no-as-needed "$<TARGET_FILE:$<TARGET_NAME:boundsmith_front>>" LINKER:--pop-state)
