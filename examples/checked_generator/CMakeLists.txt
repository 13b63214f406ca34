cmake_minimum_required(VERSION 3.28)
project(histogram LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 17)
enable_testing()

# This finds Halide too.
find_package(boundsmith REQUIRED)

add_halide_generator(histogram_generator SOURCES histogram_generator.cpp)
# Findings give lines of source if the generator has debug information.
target_compile_options(histogram_generator PRIVATE -g1)

add_halide_library(histogram FROM histogram_generator)
set(CHECK_OPTIONS "" CACHE STRING "More options for `boundsmith check --pipeline`")
boundsmith_check(histogram OPTIONS ${CHECK_OPTIONS})
