#include "verifier/audit/changes.h"

#include "rules/core/syntax.h"
#include "verifier/audit/row_audit.h"

#include <fmt/format.h>

namespace boundsmith {
namespace {

namespace ir = Halide::Internal;

// What comes of asking about one shape.
struct Reply {
    std::optional<Answered> answered{};
    std::string error{};
    bool is_absent = false;
};

Reply reply_to(const Question &question, const Shape &shape) try {
    return {question.ask(shape)};
} catch (const Halide::Error &error) {
    return {.error = gist_of(error)};
} catch (const HasNoMeaning &) {
    return {};
} catch (const stock_answers::Absent &) {
    return {.is_absent = true};
}

// Halide numbers the names that it makes up as it goes.
bool are_alike(const Expr &a, const Expr &b) {
    return a.defined() == b.defined() &&
           (!a.defined() || ir::graph_equal(a, b) ||
            ir::graph_equal(ir::substitute_in_all_lets(a), ir::substitute_in_all_lets(b)));
}

bool are_alike(const Problem &a, const Problem &b) {
    return are_alike(a.expr, b.expr) &&
           std::ranges::equal(
               a.variables, b.variables, [](const RangedVariable &one, const RangedVariable &other) {
                   return one.name == other.name && are_alike(one.lo, other.lo) &&
                          are_alike(one.hi, other.hi);
               });
}

bool are_alike(const Reply &a, const Reply &b) {
    if (!a.answered || !b.answered) {
        return !a.error.empty() && !b.error.empty();
    }
    const Claim &one = a.answered->claim;
    const Claim &other = b.answered->claim;
    return are_alike(one.problem, other.problem) && are_alike(one.bounds.min, other.bounds.min) &&
           are_alike(one.bounds.max, other.bounds.max);
}

// That every value which `wide` allows is allowed by `narrow`. If they speak of different things, it claims
// nothing.
Answered allows_no_more(const Answered &wide, const Answered &narrow, const std::string &wides,
                        const std::string &narrows) {
    const Problem &problem = narrow.claim.problem;
    const bool says_nothing = wide.claim.bounds.is_everything();
    if (narrow.claim.bounds.is_everything() || (!says_nothing && !are_alike(wide.claim.problem, problem))) {
        return {{{ir::const_true(), {}}, {}}};
    }
    const ir::Interval &bounds = wide.claim.bounds;
    const Halide::Type type = problem.expr.type().element_of();
    Problem any{ir::Variable::make(type, "allowed"), problem.variables};
    any.variables.push_back({"allowed", from_halide(type), bounds.has_lower_bound() ? bounds.min : Expr(),
                             bounds.has_upper_bound() ? bounds.max : Expr()});
    return {{any, narrow.claim.bounds},
            fmt::format("the {} bounds allow a value that the {}, which are shown, do not", wides, narrows),
            to_string(problem.expr)};
}

// One operator at one type, in both Halides.
class RowComparison {
public:
    RowComparison(const RowQuestions &earlier, const RowQuestions &later, AnswerCache &cache,
                  unsigned resources)
        : earlier_(earlier), later_(later), cache_(cache), resources_(resources) {
        for (size_t i = 0; i < later.size(); i++) {
            const Shapes shapes = later[i].shapes();
            differing_.push_back({differing_among(i, shapes.constant), differing_among(i, shapes.symbolic)});
        }
    }

    bool is_absent() const { return is_absent_; }
    bool differs() const { return differs_; }

    std::vector<RuleChange> changes() {
        if (!new_error_.empty()) {
            add(Change::failing).error = new_error_;
        }
        const AuditRow broken = wrong_only_in(later_, earlier_);
        if (broken.counterexample) {
            add(broken.outside_contract ? Change::outside_contract : Change::unsound).witness =
                broken.counterexample;
        } else if (broken.undecided > 0) {
            add(Change::undecided);
        }
        if (const AuditRow mended = wrong_only_in(earlier_, later_); mended.counterexample) {
            const AuditRow now = audit_row(later_, cache_, resources_);
            add(now.counterexample || now.undecided > 0 ? Change::partly_mended : Change::mended).witness =
                mended.counterexample;
        }
        // Where a rule has gone wrong or right, that it is tighter or looser adds nothing.
        if (found_.empty()) {
            add_if_wider(Change::looser, later_, earlier_);
            add_if_wider(Change::tighter, earlier_, later_);
        }
        return found_;
    }

private:
    RuleChange &add(Change change) {
        return found_.emplace_back(RuleChange{later_.front().name, later_.front().type, change});
    }

    std::vector<Shape> differing_among(size_t question, const std::vector<Shape> &shapes) {
        std::vector<Shape> differing;
        for (size_t i = 0; i < shapes.size() && !is_absent_; i++) {
            const Reply before = reply_to(earlier_[question], shapes[i]);
            const Reply after = reply_to(later_[question], shapes[i]);
            is_absent_ = before.is_absent || after.is_absent;
            if (!is_absent_ && !are_alike(before, after)) {
                differs_ = true;
                differing.push_back(shapes[i]);
                new_error_ = new_error_.empty() ? after.error : new_error_;
            }
        }
        return differing;
    }

    // Only what is known to be wrong counts.
    bool is_wrong(const Question &question, const Shape &shape, const Model &values) const try {
        const Reply reply = reply_to(question, shape);
        if (!reply.answered) {
            return false;
        }
        Model own = values;
        const Claim &claim = reply.answered->claim;
        claim.problem.entries_in(own);
        return claim.is_escaped_at(own) || find_escape({&claim, 1}, cache_, resources_).answer == Answer::sat;
    } catch (const HasNoMeaning &) {
        return false;
    }

    RowQuestions where_they_differ(RowQuestions questions) const {
        for (size_t i = 0; i < questions.size(); i++) {
            questions[i].shapes = [this, i] { return differing_[i]; };
        }
        return questions;
    }

    AuditRow wrong_only_in(const RowQuestions &one, const RowQuestions &other) const {
        RowQuestions questions = where_they_differ(one);
        for (size_t i = 0; i < questions.size(); i++) {
            questions[i].is_excused = [&, i](const Shape &shape, const Model &values) {
                return is_wrong(other[i], shape, values);
            };
        }
        return audit_row(questions, cache_, resources_);
    }

    void add_if_wider(Change change, const RowQuestions &wide, const RowQuestions &narrow) {
        const char *wides = change == Change::looser ? "new" : "old";
        const char *narrows = change == Change::looser ? "old" : "new";
        RowQuestions questions = where_they_differ(wide);
        for (size_t i = 0; i < questions.size(); i++) {
            questions[i].ask = [&, i](const Shape &shape) {
                return allows_no_more(wide[i].ask(shape), narrow[i].ask(shape), wides, narrows);
            };
            questions[i].is_excused = [&, i](const Shape &shape, const Model &values) {
                return is_wrong(narrow[i], shape, values);
            };
        }
        if (const AuditRow wider = audit_row(questions, cache_, resources_); wider.counterexample) {
            add(change).witness = wider.counterexample;
        }
    }

    const RowQuestions &earlier_;
    const RowQuestions &later_;
    AnswerCache &cache_;
    unsigned resources_;
    // For each question.
    std::vector<Shapes> differing_;
    std::string new_error_;
    bool is_absent_ = false;
    bool differs_ = false;
    std::vector<RuleChange> found_;
};

} // namespace

Changes changes_since(const Stock &earlier, const AuditOptions &options, AnswerCache &cache) {
    const std::vector<RowQuestions> before = rows_to_audit(&earlier, options.selection);
    const std::vector<RowQuestions> after = rows_to_audit(options.stock, options.selection);
    std::vector<std::vector<RuleChange>> by_row(after.size());
    Changes changes;
    std::mutex mutex;
    size_t done = 0;
    in_parallel(after.size(), options.jobs, [&](size_t i) {
        RowComparison row(before[i], after[i], cache, options.resources);
        by_row[i] = row.differs() && !row.is_absent() ? row.changes() : by_row[i];
        const std::scoped_lock lock(mutex);
        if (row.is_absent()) {
            changes.not_compared.insert(after[i].front().name.substr(0, after[i].front().name.find('.')));
        } else {
            changes.compared++;
            changes.differing += row.differs() ? 1U : 0U;
        }
        if (options.progress) {
            options.progress(++done, after.size());
        }
    });
    for (const std::vector<RuleChange> &row : by_row) {
        changes.found.insert(changes.found.end(), row.begin(), row.end());
    }
    return changes;
}

} // namespace boundsmith
