# Finds the Halide to build against, and defines Halide::Halide if nothing has. Sets:
#   boundsmith_halide_version      as in 21.0.0
#   boundsmith_halide_definitions  its features, for the compiler
#   boundsmith_halide_labels       the files that tell this build from those for other Halides

if(BOUNDSMITH_HALIDE_LIBRARY)
    # A build folder of Halide's has no CMake package.
    cmake_path(GET BOUNDSMITH_HALIDE_LIBRARY PARENT_PATH folder)
    cmake_path(REPLACE_FILENAME folder include)
    add_library(Halide::Halide SHARED IMPORTED)
    set_target_properties(Halide::Halide PROPERTIES
        IMPORTED_LOCATION "${BOUNDSMITH_HALIDE_LIBRARY}" INTERFACE_INCLUDE_DIRECTORIES "${folder}"
        INTERFACE_COMPILE_DEFINITIONS "HALIDE_ENABLE_RTTI;HALIDE_WITH_EXCEPTIONS")
elseif(NOT TARGET Halide::Halide)
    # Halide's wheel has its CMake files under lib64, where Debian does not look.
    set_property(GLOBAL PROPERTY FIND_LIBRARY_USE_LIB64_PATHS ON)
    find_package(Halide REQUIRED)
endif()

include(HalideFeatures)
block(PROPAGATE boundsmith_halide_version boundsmith_halide_definitions boundsmith_halide_labels)
    if(Halide_SOURCE_DIR)
        # It is a part of the same build, and its one header is not made yet.
        file(GLOB headers "${Halide_SOURCE_DIR}/src/*.h")
        set(header "${Halide_SOURCE_DIR}/src/runtime/HalideRuntime.h")
    else()
        get_target_property(folders Halide::Halide INTERFACE_INCLUDE_DIRECTORIES)
        string(REGEX MATCHALL "/[^;<>]*" folders "${folders}")
        find_file(header Halide.h PATHS ${folders} NO_DEFAULT_PATH NO_CACHE REQUIRED)
        set(headers "${header}")
    endif()
    boundsmith_find_halide_features(boundsmith_halide_definitions ${headers})

    file(STRINGS "${header}" numbers REGEX "^#define HALIDE_VERSION_(MAJOR|MINOR|PATCH) ")
    list(TRANSFORM numbers REPLACE "[^0-9]" "")
    list(JOIN numbers . boundsmith_halide_version)
    if(NOT boundsmith_halide_version VERSION_GREATER_EQUAL 19)
        message(FATAL_ERROR "Boundsmith needs Halide 19 or later, and ${header} is older.")
    endif()

    file(SHA256 "${header}" digest)
    file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/halide.txt" CONTENT "${boundsmith_halide_version} ${digest}\n")
    set(boundsmith_halide_labels "${PROJECT_BINARY_DIR}/halide.txt")
    # The version of a release says all that matters, but many commits of main share one.
    file(REMOVE "${PROJECT_BINARY_DIR}/Halide.h")
    if(NOT Halide_SOURCE_DIR AND NOT boundsmith_halide_version MATCHES "^(19|21)\\.0\\.0$")
        file(COPY_FILE "${header}" "${PROJECT_BINARY_DIR}/Halide.h")
        list(APPEND boundsmith_halide_labels "${PROJECT_BINARY_DIR}/Halide.h")
    endif()
endblock()
