cmake_minimum_required(VERSION 3.28)
project(boundsmith VERSION 0.1.0 LANGUAGES NONE)
list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
include(Packages)
boundsmith_need_a_compiler()
enable_language(C CXX)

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

if(SKBUILD AND PROJECT_IS_TOP_LEVEL)
    set(BOUNDSMITH_WHEELS_OF "${Python_EXECUTABLE}")
endif()
if(BOUNDSMITH_WHEELS_OF)
    include(Wheel)
endif()
include(WhichHalide)
include(Layers)
include(Component)

boundsmith_component(rules FOLDERS rules rules/core LEVEL fast)
boundsmith_component(engine USES rules LEVEL fast FOLDERS src/ir src/bounds src/ranges src/boxes
                     src/func_value_bounds src/repairs src/sliding_window src/clamp_unsafe_accesses
                     src/add_image_checks src/sanitizer)
include(Engine)

if(NOT BOUNDSMITH_WORKBENCH)
    if(PROJECT_IS_TOP_LEVEL)
        include(Install)
    endif()
    return()
endif()

find_package(Z3 REQUIRED)
find_package(Threads REQUIRED)
boundsmith_find_packages()
include(Embed)

# The recorder runs inside users' programs, so it and what it shares with the verifier have no Z3.
boundsmith_component(recording LINKS nlohmann_json::nlohmann_json SOURCES
                     verifier/statements/lowering.cpp verifier/statements/marks.cpp
                     verifier/statements/region_lets.cpp verifier/statements/saved_pipeline.cpp verifier/recorder/accesses.cpp verifier/recorder/caller.cpp
                     verifier/recorder/comparison.cpp verifier/recorder/obligation_writer.cpp
                     verifier/recorder/query_text.cpp verifier/recorder/range_claims.cpp verifier/recorder/record.cpp)
boundsmith_library(boundsmith_recorder MODULE verifier/recorder/recorder.cpp
                   verifier/recorder/range_recorder.cpp verifier/recorder/recording.cpp "$<TARGET_OBJECTS:boundsmith_recording>"
                   "$<TARGET_OBJECTS:boundsmith_rules>" "$<TARGET_OBJECTS:boundsmith_engine>")

boundsmith_library(boundsmith_locator MODULE verifier/locator/locator.cpp verifier/locator/call_site.cpp)
target_link_libraries(boundsmith_locator PRIVATE "${boundsmith_backtrace}")
# Its header is among GCC's own, where Clang does not look.
cmake_path(REPLACE_FILENAME boundsmith_backtrace include OUTPUT_VARIABLE backtrace_headers)
target_compile_options(boundsmith_locator PRIVATE "-idirafter${backtrace_headers}")

boundsmith_component(verifier USES engine recording LINKS fmt::fmt z3::libz3 OpenSSL::Crypto Threads::Threads
                     FOLDERS verifier/support verifier/parser verifier/smt verifier/eval verifier/prove
                     verifier/statements verifier/audit verifier/pipelines verifier/check
                     EXCEPT verifier/statements/lowering.cpp verifier/statements/marks.cpp
                     verifier/statements/region_lets.cpp verifier/statements/saved_pipeline.cpp)
boundsmith_embed(boundsmith_verifier verifier/audit/stock_sources.h boundsmith::stock_sources
                 verifier/audit/stock_answers.h verifier/audit/stock_wire.h)

boundsmith_component(fuzz FOLDERS fuzz/cases fuzz/generate fuzz/oracle fuzz/campaign fuzz/bisect USES verifier
                     LINKS rapidcheck SQLiteCpp SQLite::SQLite3 ${CMAKE_DL_LIBS})
boundsmith_embed(boundsmith_fuzz fuzz/campaign/carried_headers.h boundsmith::fuzz::carried_headers
                 fuzz/oracle/harness.h fuzz/oracle/devices.h fuzz/campaign/bundle_driver.h)

# The program carries the page, the schemas and the rules' text, so `report` needs no source tree.
boundsmith_component(report FOLDERS tools/report USES verifier LINKS valijson)
file(GLOB carried CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     rules/*.cpp rules/core/settle.cpp verifier/smt/facts.cpp schemas/*.json tools/report/page/*)
boundsmith_embed(boundsmith_report tools/report/carried_files.h boundsmith::report::carried_files ${carried})

boundsmith_component(findings FOLDERS tools/findings USES verifier LINKS pugixml::pugixml tomlplusplus::tomlplusplus)

boundsmith_component(cli FOLDERS tools/cli USES fuzz report findings LINKS CLI11::CLI11)
target_compile_definitions(boundsmith_cli PRIVATE BOUNDSMITH_VERSION="${PROJECT_VERSION}"
                           BOUNDSMITH_FRONT_LIBRARY="$<TARGET_FILE_NAME:boundsmith_front>")

boundsmith_compile_together(boundsmith_recording "(recorder|statements)/")
boundsmith_compile_together(boundsmith_verifier parser/ "(support|smt)/" eval/ prove/ statements/ audit/
                            pipelines/ check/)
boundsmith_compile_together(boundsmith_fuzz cases/ generate/ oracle/ campaign/ bisect/)
boundsmith_compile_together(boundsmith_report report/)
boundsmith_compile_together(boundsmith_findings findings/)
boundsmith_compile_together(boundsmith_cli "(bisect|changes|check|fault|fuzz|replay|splits|versions)_"
                            "(bounds_|halide_|prove_|run_|sanitizer_|colour|interposition|output|setup)")

boundsmith_program(boundsmith USES cli)
add_dependencies(boundsmith boundsmith_front boundsmith_recorder boundsmith_locator)

include(Install)

if(BOUNDSMITH_TESTS)
    enable_testing()
    add_subdirectory(fuzz/parser)
    add_subdirectory(bench)
    add_subdirectory(test)
endif()
