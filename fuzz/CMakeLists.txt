find_package(rapidcheck REQUIRED GLOBAL)

boundsmith_component(fuzz SOURCES parser_fault.cpp printable_exprs.cpp ranged_exprs.cpp
                     USES verifier parser LINKS rapidcheck)

# libFuzzer comes with Clang. Elsewhere the entry point is only compiled.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    boundsmith_program(parser_fuzzer SOURCES parser_fuzzer.cpp USES fuzz)
    target_link_options(parser_fuzzer PRIVATE -fsanitize=fuzzer)
else()
    boundsmith_component(parser_fuzzer SOURCES parser_fuzzer.cpp USES fuzz)
endif()
