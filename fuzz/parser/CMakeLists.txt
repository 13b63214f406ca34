boundsmith_component(parser_fuzz SOURCES parser_fault.cpp printable_exprs.cpp USES verifier LINKS rapidcheck)

# libFuzzer comes with Clang. Elsewhere the entry point is only compiled.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    boundsmith_program(parser_fuzzer SOURCES parser_fuzzer.cpp USES parser_fuzz)
    target_link_options(parser_fuzzer PRIVATE -fsanitize=fuzzer)
else()
    boundsmith_component(parser_fuzzer SOURCES parser_fuzzer.cpp USES parser_fuzz)
endif()
