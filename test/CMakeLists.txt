find_package(GTest REQUIRED)
include(GoogleTest)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
boundsmith_program(boundsmith_tests SOURCES main.cpp ${tests} USES fuzz parser_fuzz refereeing
                   LINKS GTest::gmock nlohmann_json::nlohmann_json pugixml::pugixml)
boundsmith_compile_together(boundsmith_tests "[a-z]+_command_" "parser_" "(axioms|number|rule|rules)_")
gtest_discover_tests(boundsmith_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 1200)

# The command line, with some faulty rules beside the real ones.
boundsmith_program(boundsmith_with_drafts SOURCES draft_rules.cpp USES cli)
target_compile_definitions(boundsmith_tests PRIVATE BOUNDSMITH_PROGRAM="$<TARGET_FILE:boundsmith>"
                           BOUNDSMITH_WITH_DRAFTS="$<TARGET_FILE:boundsmith_with_drafts>")
add_dependencies(boundsmith_tests boundsmith boundsmith_with_drafts)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
target_compile_definitions(boundsmith_tests PRIVATE BOUNDSMITH_PYTHON="${Python3_EXECUTABLE}"
                           BOUNDSMITH_TESTS="${CMAKE_CURRENT_SOURCE_DIR}" BOUNDSMITH_HALIDE="$<TARGET_FILE:Halide::Halide>")
add_test(NAME Faults.StillApply COMMAND Python3::Interpreter -B "${PROJECT_SOURCE_DIR}/bench/faults/plant.py" --build . --check)

# Halides that the engine must refuse.
add_library(mock_older SHARED mock_halide.cpp)
add_library(mock_symbolic SHARED mock_halide.cpp)
add_executable(mock_static mock_halide.cpp)
target_compile_definitions(mock_older PRIVATE MOCK_MAJOR="19")
target_compile_definitions(mock_symbolic PRIVATE MOCK_MAJOR="21")
target_compile_definitions(mock_static PRIVATE MOCK_MAJOR="21")
target_link_options(mock_symbolic PRIVATE LINKER:-Bsymbolic-functions)
foreach(mock IN ITEMS older symbolic)
    set_target_properties(mock_${mock} PROPERTIES OUTPUT_NAME Halide LIBRARY_OUTPUT_DIRECTORY ${mock})
endforeach()
add_dependencies(boundsmith_tests mock_older mock_symbolic mock_static)

# It would not link if the engine needed Z3, or anything but Halide.
boundsmith_program(engine_alone SOURCES engine_alone.cpp USES engine)
add_test(NAME Engine.LinksOnlyHalide COMMAND engine_alone)

boundsmith_program(engine_threads SOURCES engine_threads.cpp LINKS boundsmith::engine Threads::Threads)
add_test(NAME Engine.AnswersSeveralThreadsAtOnce COMMAND engine_threads)

add_test(NAME Rules.AreTightAtEightBits COMMAND bench_tightness 50)

# Linked as a user's program is, so every pipeline in it gets the engine's bounds.
file(GLOB pipeline_tests CONFIGURE_DEPENDS pipelines/*_test.cpp)
boundsmith_program(boundsmith_pipeline_tests SOURCES main.cpp ${pipeline_tests} USES regions
                   LINKS boundsmith::engine GTest::gmock rapidcheck)
boundsmith_compile_together(boundsmith_pipeline_tests pipelines/)
gtest_discover_tests(boundsmith_pipeline_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)
