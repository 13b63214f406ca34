find_package(GTest REQUIRED)
include(GoogleTest)

# Every test has the label "quick" or "slow". These are the slow ones: most take over five seconds.
set(slow_tests Audit.RefutesHalide21* Prove.ProvesEvery* Prove.EveryMutant* ProveDrafts.ARefutationHas*
    Operator/MeaningOf.* InliningProperty.* SlidingProperty.* Ranges.TheAudit* HalideFaults.* BoundsCommand.AnEndThatOverflows* BoundsCommand.FloatsVectors*
    CheckCommand.Bisect* CheckCommand.CheckSaysWhen* CheckPipelineCommand.ABoundThatOverflows*
    Findings.Every* ProjectFiles.ABaselineFails* CheckPipelineCommand.WhatMayNot* CheckPipelineCommand.TheVerifier*
    FuzzCommand.FindsNothing* FuzzCommand.ABundle* FuzzCommand.CasesDoNot* FuzzCommand.GoesOn*
    ReplayCommand.WhatWasMended* ReplayCommand.ShrinksTo* ReplayCommand.AtomicHistograms*
    ReportCommand.Shows* ReportCommand.Draws* ReportCommand.NeverShows* ReportCommand.IsTheSame*
    OtherHalides.AnAudit* OtherHalides.AHalideAnswers* SanitizedKernel.* StandInDriver.* SanitizeCommand.TheFuzzer* SanitizeCommand.Objects*)
list(JOIN slow_tests ":" slow_tests)
function(boundsmith_discover program)
    set(options DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 1200 LABELS)
    gtest_discover_tests(${program} TEST_FILTER "-${slow_tests}" ${options} quick)
    gtest_discover_tests(${program} TEST_FILTER "${slow_tests}" ${options} slow)
endfunction()

function(boundsmith_quick_test name)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES LABELS quick)
endfunction()

# These are linked as a user's program is, so every pipeline in them gets the engine's bounds.
file(GLOB pipeline_tests CONFIGURE_DEPENDS src/pipelines/*_test.cpp src/sanitizer/*_test.cpp verifier/check/*_test.cpp)
boundsmith_program(boundsmith_pipeline_tests SOURCES main.cpp ${pipeline_tests} USES verifier
                   LINKS boundsmith::engine GTest::gmock rapidcheck)
boundsmith_compile_together(boundsmith_pipeline_tests "(pipelines|check)/" sanitizer/)
boundsmith_discover(boundsmith_pipeline_tests)

file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
list(REMOVE_ITEM tests ${pipeline_tests})
boundsmith_program(boundsmith_tests SOURCES main.cpp ${tests} USES fuzz report parser_fuzz
                   LINKS GTest::gmock pugixml::pugixml)
boundsmith_compile_together(boundsmith_tests tools/ parser/ "(axioms|number|rule|rules)_")
boundsmith_discover(boundsmith_tests)

# The command line, with some faulty rules beside the real ones.
boundsmith_program(boundsmith_with_drafts SOURCES rules/draft_rules.cpp USES cli)
target_compile_definitions(boundsmith_tests PRIVATE BOUNDSMITH_PROGRAM="$<TARGET_FILE:boundsmith>"
                           BOUNDSMITH_WITH_DRAFTS="$<TARGET_FILE:boundsmith_with_drafts>")
add_dependencies(boundsmith_tests boundsmith boundsmith_with_drafts)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
target_compile_definitions(boundsmith_tests PRIVATE BOUNDSMITH_PYTHON="${Python3_EXECUTABLE}" BOUNDSMITH_CMAKE="${CMAKE_COMMAND}"
                           BOUNDSMITH_TESTS="${CMAKE_CURRENT_SOURCE_DIR}" BOUNDSMITH_HALIDE="$<TARGET_FILE:Halide::Halide>")
# test/run installs both of Halide's wheels.
file(GLOB wheel_21 "${PROJECT_SOURCE_DIR}/.deps/venv/lib/python3*/site-packages/halide")
target_compile_definitions(boundsmith_tests PRIVATE BOUNDSMITH_HALIDE_21="${wheel_21}"
                           BOUNDSMITH_HALIDE_19="${PROJECT_SOURCE_DIR}/.deps/halide-19/halide")
boundsmith_quick_test(Faults.StillApply Python3::Interpreter -B "${PROJECT_SOURCE_DIR}/bench/faults/plant.py" --build . --check)

# Halides that the engine must refuse.
add_library(mock_older SHARED src/interpose/mock_halide.cpp)
add_library(mock_symbolic SHARED src/interpose/mock_halide.cpp)
add_executable(mock_static src/interpose/mock_halide.cpp)
target_compile_definitions(mock_older PRIVATE MOCK_MAJOR="18")
string(REGEX MATCH "^[0-9]+" major "${boundsmith_halide_version}")
target_compile_definitions(mock_symbolic PRIVATE MOCK_MAJOR="${major}")
target_compile_definitions(mock_static PRIVATE MOCK_MAJOR="${major}")
target_link_options(mock_symbolic PRIVATE LINKER:-Bsymbolic-functions)
foreach(mock IN ITEMS older symbolic)
    set_target_properties(mock_${mock} PROPERTIES OUTPUT_NAME Halide LIBRARY_OUTPUT_DIRECTORY ${mock})
endforeach()
add_dependencies(boundsmith_tests mock_older mock_symbolic mock_static)

# A CUDA driver that runs nothing.
add_library(mock_cuda SHARED fuzz/mock_cuda.cpp)
set_target_properties(mock_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY cuda)
add_dependencies(boundsmith_tests mock_cuda)

# It would not link if the engine needed Z3, or anything but Halide.
boundsmith_program(engine_alone SOURCES src/interpose/engine_alone.cpp USES engine)
boundsmith_quick_test(Engine.LinksOnlyHalide engine_alone)

boundsmith_program(engine_threads SOURCES src/interpose/engine_threads.cpp LINKS boundsmith::engine Threads::Threads)
boundsmith_quick_test(Engine.AnswersSeveralThreadsAtOnce engine_threads)

add_test(NAME Rules.AreTightAtEightBits COMMAND bench_tightness 50)
set_tests_properties(Rules.AreTightAtEightBits PROPERTIES LABELS slow)
