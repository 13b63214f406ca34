#include "verifier/audit/audit.h"

#include "verifier/audit/shapes.h"
#include "verifier/eval/shrink.h"
#include "verifier/prove/prover.h"

namespace boundsmith {
namespace {

// Constant shapes differ only in their numbers, so Z3 is given many at once.
constexpr size_t constant_shapes_to_a_query = 30;

class RowAudit {
public:
    RowAudit(AuditRow &row, AnswerCache &cache, unsigned resources)
        : row_(row), cache_(cache), resources_(resources) {}

    void run(const std::vector<const Probe *> &its_probes) {
        // Constant shapes make the plainest witnesses. A finding inside Halide's contract is worth more than
        // one outside it, so the search goes on after that.
        for (const bool symbolic : {false, true}) {
            for (const Probe *probe : its_probes) {
                const Shapes shapes = shapes_for(probe->signature);
                try_shapes(*probe, symbolic ? shapes.symbolic : shapes.constant,
                           symbolic ? 1 : constant_shapes_to_a_query);
            }
        }
    }

private:
    static bool is_outside_contract(const Probe &probe) {
        return probe.name == "cast" && probe.signature.result.overflow_is_undefined();
    }

    bool is_done_with(const Probe &probe) const {
        return row_.counterexample && (!row_.outside_contract || is_outside_contract(probe));
    }

    void try_shapes(const Probe &probe, std::span<const Shape> all, size_t batch_size) {
        for (size_t first = 0; first < all.size() && !is_done_with(probe); first += batch_size) {
            std::vector<Shape> shapes;
            std::vector<Claim> claims;
            for (const Shape &shape : all.subspan(first, std::min(batch_size, all.size() - first))) {
                row_.shapes++;
                try {
                    claims.push_back(stock_claim(probe, shape));
                    shapes.push_back(shape);
                } catch (const Halide::Error &error) {
                    note(error);
                }
            }
            decide(probe, shapes, claims);
        }
    }

    void note(const Halide::Error &error) {
        if (row_.errors++ == 0) {
            row_.error = gist_of(error);
        }
    }

    void decide(const Probe &probe, std::span<const Shape> shapes, std::span<const Claim> claims) {
        Search found;
        try {
            found = find_escape(claims, cache_, resources_);
        } catch (const HasNoMeaning &) {
            found.answer = Answer::unknown;
        }
        if (found.answer == Answer::unsat ||
            (found.answer == Answer::sat && confirm(probe, shapes, claims, found.model))) {
            return;
        }
        if (claims.size() == 1) {
            row_.undecided++;
            return;
        }
        for (size_t i = 0; i < claims.size() && !is_done_with(probe); i++) {
            decide(probe, shapes.subspan(i, 1), claims.subspan(i, 1));
        }
    }

    bool
    confirm(const Probe &probe, std::span<const Shape> shapes, std::span<const Claim> claims, Model values) {
        const auto escaped = std::find_if(claims.begin(), claims.end(), [&](const Claim &claim) {
            return claim.is_escaped_at(values);
        });
        Shape shape = shapes[static_cast<size_t>(escaped - claims.begin())];
        std::vector<Num *> numbers = escaped->problem.entries_in(values);
        for (OperandShape &operand : shape) {
            for (BoundShape *bound : {&operand.lo, &operand.hi}) {
                if (bound->kind == BoundShape::Kind::constant) {
                    numbers.push_back(&bound->constant);
                }
            }
        }
        try {
            // Halide is asked again about each smaller shape.
            shrink_numbers(numbers, [&] { return stock_claim(probe, shape).is_escaped_at(values); });
            if (std::optional<Counterexample> executed = stock_claim(probe, shape).execute(values)) {
                row_.counterexample = std::move(executed);
                row_.outside_contract = is_outside_contract(probe);
                return true;
            }
        } catch (const Halide::Error &error) {
            note(error);
        }
        return false;
    }

    AuditRow &row_;
    AnswerCache &cache_;
    unsigned resources_;
};

bool has_a_half(const Signature &signature) {
    return signature.result.is_half() || std::ranges::any_of(signature.operands(), &Type::is_half);
}

} // namespace

std::vector<AuditRow> audit(const AuditOptions &options, AnswerCache &cache) {
    std::set<std::string> known;
    for (const Probe &probe : probes()) {
        known.insert(probe.name);
    }
    const std::set<std::string> names = options.selection.names_among(known);
    std::map<std::pair<std::string, size_t>, std::vector<const Probe *>> by_row;
    for (const Probe &probe : probes()) {
        const bool is_wanted =
            !has_a_half(probe.signature) || (options.selection.type && options.selection.type->is_half());
        if (is_wanted && names.contains(probe.name) &&
            options.selection.includes(probe.signature.subject())) {
            by_row[{probe.name, column_of(probe.signature.subject())}].push_back(&probe);
        }
    }
    if (by_row.empty()) {
        options.selection.reject_type();
    }
    std::vector<AuditRow> rows;
    rows.reserve(by_row.size());
    for (const auto &[key, its_probes] : by_row) {
        rows.push_back({.op = key.first, .type = its_probes.front()->signature.subject()});
    }
    std::atomic<size_t> done = 0;
    in_parallel(rows.size(), options.jobs, [&](size_t i) {
        RowAudit(rows[i], cache, options.resources).run(by_row.at({rows[i].op, column_of(rows[i].type)}));
        if (options.progress) {
            options.progress(++done, rows.size());
        }
    });
    return rows;
}

} // namespace boundsmith
