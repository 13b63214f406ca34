#include "verifier/audit/stock.h"

#include "src/ir/halide_version.h"
#include "verifier/audit/stock_sources.h"
#include "verifier/audit/stock_wire.h"
#include "verifier/eval/evaluator.h"
#include "verifier/support/files.h"
#include "verifier/support/process.h"

#include <fmt/format.h>
#include <unistd.h>

#include <mutex>

namespace boundsmith {
namespace {

class OwnStock final : public Stock {
    std::string version() const override { return halide_version(); }
    Halide::Internal::Interval answer(const stock_answers::Query &query) const override {
        return stock_answers::answer(query);
    }
};

class OtherStock final : public Stock {
public:
    explicit OtherStock(const InstalledHalide &halide) : version_(halide.version()) {
        write_file(work_.path() / "stock.cpp",
                   fmt::format("{}{}int main() {{ return stock_answers::serve(); }}\n",
                               stock_sources.at("verifier/audit/stock_answers.h"),
                               stock_sources.at("verifier/audit/stock_wire.h")));
        std::string errors = halide.build(work_.path() / "stock.cpp", program_);
        if (errors.empty()) {
            const Finished first =
                run_program({program_}, stock_answers::to_line({"bounds_of_expr_in_scope", 0}) + "\n");
            errors =
                first.out.starts_with('=') ? "" : "it " + describe_status(first.status) + ". " + first.err;
        }
        if (!errors.empty()) {
            throw std::invalid_argument(
                "cannot build and run a program against " + halide.folder().string() + ":\n" + errors);
        }
    }

private:
    std::string version() const override { return version_; }

    // Each thread has a program to itself while it asks.
    std::string reply_to(const std::string &asked) const {
        constexpr std::chrono::seconds longest{10};
        std::unique_lock lock(mutex_);
        std::unique_ptr<Conversation> program =
            idle_.empty() ? std::make_unique<Conversation>(std::vector{program_}, STDERR_FILENO)
                          : std::move(idle_.back());
        idle_.resize(idle_.empty() ? 0 : idle_.size() - 1);
        lock.unlock();
        const auto start = std::chrono::steady_clock::now();
        const std::optional<std::string> reply =
            program->ask(asked, [&] { return std::chrono::steady_clock::now() - start < longest; });
        if (!reply) {
            return "! it gave no answer, and " + describe_status(program->end().status);
        }
        lock.lock();
        idle_.push_back(std::move(program));
        return *reply;
    }

    Halide::Internal::Interval answer(const stock_answers::Query &query) const override {
        std::string reply = reply_to(stock_answers::to_line(query));
        if (reply.starts_with('-')) {
            throw stock_answers::Absent();
        }
        std::ranges::replace(reply, '\r', '\n');
        if (reply.starts_with('!')) {
            throw Halide::InternalError(reply.substr(2));
        }
        if (!reply.starts_with('=')) {
            throw HasNoMeaning(reply.substr(2));
        }
        try {
            std::istringstream line(reply.substr(2));
            return stock_answers::read_pair(line);
        } catch (const stock_answers::Absent &) {
            throw HasNoMeaning("an answer has an intrinsic that Halide " + halide_version() + " lacks");
        }
    }

    std::string version_;
    TemporaryFolder work_;
    std::string program_ = work_.path() / "stock";
    mutable std::mutex mutex_;
    mutable std::vector<std::unique_ptr<Conversation>> idle_;
};

} // namespace

const Stock &Stock::own() {
    static const OwnStock stock;
    return stock;
}

std::unique_ptr<Stock> Stock::of(const InstalledHalide &halide) {
    return std::make_unique<OtherStock>(halide);
}

} // namespace boundsmith
