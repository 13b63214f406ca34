#include "verifier/audit/row_audit.h"

#include "verifier/eval/shrink.h"
#include "verifier/prove/prover.h"

#include <climits>

namespace boundsmith {
namespace {

// Constant shapes differ only in their numbers, so Z3 is given many at once.
constexpr size_t constant_shapes_to_a_query = 30;

class RowAudit {
public:
    RowAudit(AuditRow &row, AnswerCache &cache, unsigned resources)
        : row_(row), cache_(cache), resources_(resources) {}

    void run(const RowQuestions &questions) {
        // Constant shapes make the plainest witnesses. A finding inside Halide's contract is worth more than
        // one outside it, so the search goes on after that.
        for (const bool symbolic : {false, true}) {
            for (const Question &question : questions) {
                const Shapes shapes = question.shapes();
                try_shapes(question, symbolic ? shapes.symbolic : shapes.constant,
                           symbolic ? 1 : constant_shapes_to_a_query);
            }
        }
    }

private:
    bool is_done_with(const Question &question) const {
        return row_.counterexample && (!row_.outside_contract || question.is_outside_contract);
    }

    void try_shapes(const Question &question, std::span<const Shape> all, size_t batch_size) {
        for (size_t first = 0; first < all.size() && !is_done_with(question); first += batch_size) {
            std::vector<Shape> shapes;
            std::vector<Claim> claims;
            for (const Shape &shape : all.subspan(first, std::min(batch_size, all.size() - first))) {
                row_.shapes++;
                try {
                    claims.push_back(question.ask(shape).claim);
                    shapes.push_back(shape);
                } catch (const Halide::Error &error) {
                    note(error);
                } catch (const HasNoMeaning &) {
                    row_.undecided++;
                }
            }
            decide(question, shapes, claims);
        }
    }

    void note(const Halide::Error &error) {
        if (row_.errors++ == 0) {
            row_.error = gist_of(error);
        }
    }

    void decide(const Question &question, std::span<const Shape> shapes, std::span<const Claim> claims) {
        Search found;
        try {
            found = find_escape(claims, cache_, resources_);
            if (found.answer == Answer::unknown && claims.size() == 1) {
                constexpr unsigned last_try = 8;
                found = find_escape(claims, cache_, std::min(resources_, UINT_MAX / last_try) * last_try);
            }
        } catch (const HasNoMeaning &) {
            found.answer = Answer::unknown;
        }
        if (found.answer == Answer::unsat ||
            (found.answer == Answer::sat && confirm(question, shapes, claims, found.model))) {
            return;
        }
        if (claims.size() == 1) {
            row_.undecided += question.is_excused(shapes.front(), found.model) ? 0U : 1U;
            return;
        }
        for (size_t i = 0; i < claims.size() && !is_done_with(question); i++) {
            decide(question, shapes.subspan(i, 1), claims.subspan(i, 1));
        }
    }

    bool confirm(const Question &question, std::span<const Shape> shapes, std::span<const Claim> claims,
                 Model values) {
        const auto escaped = std::find_if(claims.begin(), claims.end(), [&](const Claim &claim) {
            return claim.is_escaped_at(values);
        });
        Shape shape = shapes[static_cast<size_t>(escaped - claims.begin())];
        if (question.is_excused(shape, values)) {
            return false;
        }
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
            shrink_numbers(numbers, [&] {
                return question.ask(shape).claim.is_escaped_at(values) && !question.is_excused(shape, values);
            });
            const Answered smallest = question.ask(shape);
            if (std::optional<Counterexample> executed = smallest.claim.execute(values)) {
                executed->failure =
                    smallest.statement.empty()
                        ? executed->failure
                        : smallest.statement + ", and this shows it false";
                if (!smallest.bounded.empty()) {
                    executed->expression = smallest.bounded;
                    executed->failure = smallest.statement;
                    executed->value.reset();
                    executed->executed = false;
                }
                row_.counterexample = std::move(executed);
                row_.outside_contract = question.is_outside_contract;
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

std::vector<Question> all_questions(const Stock *stock) {
    std::vector<Question> all = range_questions(stock);
    for (const Probe &probe : std::span(probes()).first(stock != nullptr ? probes().size() : 0)) {
        all.push_back(question_about(probe, "", [stock, &probe](const Shape &shape) {
            return Answered{stock_claim(*stock, probe, shape)};
        }));
    }
    return all;
}

} // namespace

std::vector<RowQuestions> rows_to_audit(const Stock *stock, const Selection &selection) {
    const std::vector<Question> questions = all_questions(stock);
    std::set<std::string> known;
    for (const Question &question : questions) {
        known.insert(question.name);
    }
    const std::set<std::string> names = selection.names_among(known);
    std::map<std::pair<std::string, size_t>, RowQuestions> by_row;
    for (const Question &question : questions) {
        const bool is_wanted = !question.has_a_half || (selection.type && selection.type->is_half());
        if (is_wanted && names.contains(question.name) && selection.includes(question.type)) {
            by_row[{question.name, column_of(question.type)}].push_back(question);
        }
    }
    if (by_row.empty()) {
        selection.reject_type();
    }
    std::vector<RowQuestions> rows;
    std::ranges::transform(by_row, std::back_inserter(rows), [](auto &entry) {
        return std::move(entry.second);
    });
    return rows;
}

AuditRow audit_row(const RowQuestions &questions, AnswerCache &cache, unsigned resources) {
    AuditRow row{.op = questions.front().name, .type = questions.front().type};
    try {
        RowAudit(row, cache, resources).run(questions);
    } catch (const stock_answers::Absent &) {
        row.is_absent = true;
    }
    return row;
}

} // namespace boundsmith
