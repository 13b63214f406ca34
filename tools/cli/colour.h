// Verdicts in colour, where a person reads them.
#pragma once

#include <cstdio>
#include <string>

namespace boundsmith {

// The text is plain unless the stream is a terminal, and plain there too if NO_COLOR is set.
void print_verdicts(FILE *stream, const std::string &text);

} // namespace boundsmith
