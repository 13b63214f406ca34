boundsmith_component(parser_fuzz SOURCES parser_fault.cpp printable_exprs.cpp USES verifier LINKS rapidcheck)

# libFuzzer comes with Clang's runtime. Without it the entry point is only compiled.
include(CheckLinkerFlag)
check_linker_flag(CXX -fsanitize=fuzzer-no-link BOUNDSMITH_HAS_LIBFUZZER)
if(BOUNDSMITH_HAS_LIBFUZZER)
    boundsmith_program(parser_fuzzer SOURCES parser_fuzzer.cpp USES parser_fuzz)
    target_link_options(parser_fuzzer PRIVATE -fsanitize=fuzzer)
else()
    boundsmith_component(parser_fuzzer SOURCES parser_fuzzer.cpp USES parser_fuzz)
endif()
