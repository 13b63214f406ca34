cmake_minimum_required(VERSION 3.28)
project(boundsmith VERSION 0.1.0 LANGUAGES C CXX)

option(BOUNDSMITH_WORKBENCH "Build the boundsmith program, and not the engine alone" ${PROJECT_IS_TOP_LEVEL})
option(BOUNDSMITH_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(BOUNDSMITH_UNITY "Compile some files together, which is quicker from cold" ON)
option(BOUNDSMITH_WERROR "Make warnings in the source errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
    include(Wheel)
endif()
if(NOT TARGET Halide::Halide)
    # Halide's wheel has its CMake files under lib64, where Debian does not look.
    set_property(GLOBAL PROPERTY FIND_LIBRARY_USE_LIB64_PATHS ON)
    find_package(Halide 21 REQUIRED)
endif()

include(Component)

boundsmith_component(rules FOLDERS rules rules/core LEVEL fast)
boundsmith_component(engine FOLDERS src/binding src/engine USES rules LEVEL fast)
include(Engine)

if(NOT BOUNDSMITH_WORKBENCH)
    if(PROJECT_IS_TOP_LEVEL)
        include(Install)
    endif()
    return()
endif()

find_package(Z3 REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(pugixml REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(Threads REQUIRED)
find_package(rapidcheck REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(SQLiteCpp REQUIRED)

boundsmith_component(verifier FOLDERS verifier USES engine
                     LINKS fmt::fmt z3::libz3 OpenSSL::Crypto Threads::Threads)

boundsmith_component(record SOURCES src/referee/record.cpp src/referee/lowering.cpp
                     LINKS nlohmann_json::nlohmann_json)
boundsmith_component(regions FOLDERS regions USES verifier record)
boundsmith_component(parser FOLDERS src/parser LINKS fmt::fmt)
boundsmith_component(fuzz FOLDERS fuzz/cases fuzz/generate fuzz/judge fuzz/campaign USES regions parser
                     LINKS rapidcheck SQLiteCpp SQLite::SQLite3 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(fuzz/judge/sweep.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
include(Embed)
boundsmith_embed(boundsmith_fuzz fuzz/campaign/carried_headers.h boundsmith::fuzz::carried_headers
                 fuzz/judge/harness.h fuzz/judge/devices.h fuzz/campaign/bundle_driver.h)

boundsmith_component(refereeing SOURCES src/referee/accesses.cpp src/referee/caller.cpp src/referee/comparison.cpp
                     src/referee/obligation_writer.cpp)
boundsmith_library(boundsmith_referee MODULE src/referee/referee.cpp
                   "$<TARGET_OBJECTS:boundsmith_refereeing>" "$<TARGET_OBJECTS:boundsmith_record>"
                   "$<TARGET_OBJECTS:boundsmith_rules>" "$<TARGET_OBJECTS:boundsmith_engine>")

boundsmith_component(inquiry FOLDERS inquiry USES fuzz)
boundsmith_component(cli FOLDERS src/cli USES inquiry
                     LINKS CLI11::CLI11 nlohmann_json::nlohmann_json pugixml::pugixml)
target_compile_definitions(boundsmith_cli PRIVATE BOUNDSMITH_VERSION="${PROJECT_VERSION}"
                           BOUNDSMITH_FRONT_LIBRARY="$<TARGET_FILE_NAME:boundsmith_front>")

include(Report)

boundsmith_compile_together(boundsmith_fuzz cases/ generate/ judge/ campaign/)
boundsmith_compile_together(boundsmith_refereeing referee/)
boundsmith_compile_together(boundsmith_verifier "verifier/[a-m]" "verifier/[n-z]")
boundsmith_compile_together(boundsmith_parser parser/)
boundsmith_compile_together(boundsmith_regions regions/)
boundsmith_compile_together(boundsmith_inquiry inquiry/)
boundsmith_compile_together(boundsmith_cli "(bisect|check|fault|fuzz|replay|splits)_" "(bounds_|prove_|run_|colour|interposition|output|setup)")

boundsmith_program(boundsmith USES cli)
add_dependencies(boundsmith boundsmith_front boundsmith_referee)

include(Install)

if(BOUNDSMITH_TESTS)
    enable_testing()
    add_subdirectory(fuzz/parser)
    add_subdirectory(bench)
    add_subdirectory(test)
endif()
