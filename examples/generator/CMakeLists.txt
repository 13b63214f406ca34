cmake_minimum_required(VERSION 3.28)
project(lookup LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)

# Halide's wheel has its CMake files under lib64, where Debian does not look.
set_property(GLOBAL PROPERTY FIND_LIBRARY_USE_LIB64_PATHS ON)
find_package(Halide REQUIRED)

# An installed Boundsmith, or else one that is fetched from the git URL in BOUNDSMITH_URL.
if(BOUNDSMITH_URL)
    include(FetchContent)
    FetchContent_Declare(boundsmith GIT_REPOSITORY "${BOUNDSMITH_URL}" GIT_TAG origin/HEAD)
    FetchContent_MakeAvailable(boundsmith)
else()
    find_package(boundsmith REQUIRED)
endif()

add_halide_generator(lookup_generator SOURCES lookup_generator.cpp LINK_LIBRARIES boundsmith::engine)
add_halide_library(lookup FROM lookup_generator)

add_executable(use_lookup use_lookup.cpp)
target_link_libraries(use_lookup PRIVATE lookup)
