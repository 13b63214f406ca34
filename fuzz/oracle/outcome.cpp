#include "fuzz/oracle/outcome.h"

#include "src/ir/text.h"

#include <sstream>

namespace boundsmith::fuzz {
namespace {

std::string trimmed(std::string text) {
    constexpr size_t longest = 600;
    text.resize(std::min(text.find_last_not_of(" \n") + 1, longest));
    return text;
}

} // namespace

std::string generalized(const std::string &message) {
    constexpr size_t longest = 90;
    std::istringstream words(message.substr(0, message.find('\n')));
    std::string text;
    for (std::string word; words >> word && text.size() < longest;) {
        const bool varies = word.find_first_of("0123456789$") != std::string::npos;
        text += (text.empty() ? "" : " ") + (varies ? "#" : word);
    }
    return text;
}

bool is_refusal_for_wrapping(const std::string &compile_error) {
    const size_t reason = compile_error.find("boundsmith:");
    const auto gives = [&](const char *words) {
        return compile_error.find(words, reason) != std::string::npos;
    };
    return compile_error.find("unbounded") < reason && (gives(" wraps if ") || gives("may wrap"));
}

bool is_overflow_of_bounds(const std::string &run_time_error) {
    return run_time_error.find("overflow", run_time_error.find("boundsmith:")) != std::string::npos;
}

Outcome outcome_of_exception() {
    try {
        throw;
    } catch (const Halide::InternalError &error) {
        const std::string text = error.what();
        const size_t extension = text.substr(0, text.find('\n')).find(".cpp:");
        if (extension == std::string::npos) {
            const std::string gist = generalized(gist_of(error));
            return {Symptom::internal_error, gist.empty() ? "an error with no message" : gist, trimmed(text)};
        }
        // Without the folder that Halide was built in.
        const size_t file = text.find_last_of("/ ", extension) + 1;
        return {Symptom::internal_error, text.substr(file, text.find_first_of(" \n", extension) - file),
                trimmed(text.substr(file))};
    } catch (const Halide::Error &error) {
        const std::string text = error.what();
        const size_t start = text.find("Error: ");
        // No case has such a constant, so some pass made it.
        const bool is_own_doing =
            text.find("Signed integer overflow") != std::string::npos ||
            text.find("implicitly coerced") != std::string::npos;
        Outcome outcome{
            is_own_doing ? Symptom::internal_error : Symptom::not_compiled, generalized(gist_of(error)),
            trimmed(start == std::string::npos ? text : text.substr(start))};
        outcome.is_for_wrapping = is_refusal_for_wrapping(text);
        return outcome;
    } catch (const std::bad_alloc &) {
        return {Symptom::crash, "out of memory", "the compiler ran out of memory"};
    } catch (const std::exception &error) {
        return {Symptom::internal_error, generalized(error.what()), error.what()};
    }
}

} // namespace boundsmith::fuzz
