boundsmith_program(bench_tightness SOURCES tightness.cpp USES verifier)

boundsmith_program(bench_prove SOURCES prove.cpp USES verifier LINKS nlohmann_json::nlohmann_json)
target_compile_definitions(bench_prove PRIVATE BOUNDSMITH_PROGRAM="$<TARGET_FILE:boundsmith>")
add_dependencies(bench_prove boundsmith)

add_executable(bench_app_driver apps/driver.cpp)
target_link_libraries(bench_app_driver PRIVATE Halide::Runtime nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
add_custom_target(bench_apps DEPENDS bench_app_driver boundsmith)

boundsmith_program(bench_engine SOURCES engine.cpp USES verifier)
target_compile_definitions(bench_engine PRIVATE BOUNDSMITH_PROGRAM="$<TARGET_FILE:boundsmith>")
add_dependencies(bench_engine boundsmith)

boundsmith_program(bench_lowering SOURCES lowering.cpp USES verifier)
target_compile_definitions(bench_lowering PRIVATE BOUNDSMITH_PROGRAM="$<TARGET_FILE:boundsmith>")
add_dependencies(bench_lowering boundsmith)

boundsmith_program(bench_passes SOURCES passes.cpp USES verifier)
target_compile_definitions(bench_passes PRIVATE BOUNDSMITH_PROGRAM="$<TARGET_FILE:boundsmith>")
add_dependencies(bench_passes boundsmith)

boundsmith_program(bench_fuzz SOURCES fuzz.cpp USES fuzz)
target_compile_definitions(bench_fuzz PRIVATE BOUNDSMITH_PROGRAM="$<TARGET_FILE:boundsmith>")
add_dependencies(bench_fuzz boundsmith)
