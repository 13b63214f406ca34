// The file form of a case: JSON, with expressions as Halide prints them.
#pragma once

#include "fuzz/cases/case.h"

#include <filesystem>

namespace boundsmith::fuzz {

struct CaseFile {
    Case tried;
    // How it was found, which is how it is replayed unless the user says otherwise.
    std::string engine = "verified";
    std::string target = "host";
    // For the reader.
    std::string cause;
    // Whether the verified engine fails it and stock does not.
    bool stock_passes = false;
};

std::string to_text(const CaseFile &file);
// These throw std::invalid_argument, which says what is wrong and where.
CaseFile case_from_text(const std::string &text);
CaseFile read_case(const std::filesystem::path &path);

} // namespace boundsmith::fuzz
