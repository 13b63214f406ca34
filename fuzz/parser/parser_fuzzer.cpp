// libFuzzer entry point: any bytes must parse and round-trip, or fail with a ParseError.
#include "fuzz/parser/parser_fault.h"

#include <cstdint>
#include <cstdlib>
#include <iostream>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (const auto fault = boundsmith::find_parser_fault({reinterpret_cast<const char *>(data), size})) {
        std::cerr << *fault << '\n';
        std::abort();
    }
    return 0;
}
