#include "fuzz/campaign/triage.h"

#include "fuzz/campaign/beside_stock.h"
#include "fuzz/cases/directives.h"
#include "fuzz/generate/shrinks.h"
#include "fuzz/oracle/claims.h"
#include "fuzz/oracle/compile_only.h"
#include "fuzz/oracle/expression_oracle.h"
#include "src/ir/children.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

constexpr const char *no_schedule = "simplifier or code generation";
// Anything that may be ours gets a closer look.
constexpr int worth_if_ours = 100;

// Something that a failure may need: directives, or tail strategies.
struct Suspect {
    const char *topic;
    std::set<std::string> words;
};

// The rarer and the more fragile come first.
const std::vector<Suspect> &suspects() {
    static const std::vector<Suspect> all{
        {"memoize", {"memoize"}},
        {"ring_buffer", {"ring_buffer"}},
        {"async", {"async"}},
        {"atomic", {"atomic"}},
        {"compute_with", {"compute_with"}},
        {"rfactor", {"rfactor"}},
        {"hoist_storage", {"hoist_storage", "hoist_storage_root"}},
        {"fold_storage", {"fold_storage"}},
        {"sliding window", {"store_at", "store_root", "fold_storage"}},
        {"PredicateLoads", {"PredicateLoads"}},
        {"PredicateStores", {"PredicateStores"}},
        {"blending tails", {"ShiftInwardsAndBlend", "RoundUpAndBlend"}},
        {"vectorize", {"vectorize"}},
        {"specialize", {"specialize"}},
        {"bound", {"bound", "align_bounds"}},
        {"tails that compute extra", {"RoundUp", "ShiftInwards", "Auto"}},
        {"storage layout", {"align_storage", "reorder_storage", "store_in"}},
        {"wrappers", {"in", "clone_in"}},
        {"gpu loops", {"gpu_blocks", "gpu_threads"}},
        {"fuse", {"fuse"}},
        {"loop order", {"split", "reorder", "rename", "unroll", "parallel"}},
        {"compute_at", {"compute_at"}}};
    return all;
}

std::optional<PipelineCase> cleared_of(const Suspect &suspect, PipelineCase pipeline) {
    bool is_changed = false;
    for (Directive &directive : pipeline.schedule) {
        is_changed |= suspect.words.contains(directive.name);
        if (directive.name == "split" && suspect.words.contains(directive.words.back())) {
            directive.words.back() = "GuardWithIf";
            is_changed = true;
        } else if (directive.name == "compute_at" && suspect.words.contains(directive.name)) {
            directive = {directive.stage, "compute_root", {}};
        }
    }
    std::set<std::string> atomic_stages;
    for (const Directive &directive : pipeline.schedule) {
        if (directive.name == "atomic" && suspect.words.contains("atomic")) {
            atomic_stages.insert(directive.stage);
        }
    }
    const auto is_dropped = [&](const Directive &directive) {
        const bool would_race =
            atomic_stages.contains(directive.stage) &&
            (directive.name == "vectorize" || directive.name == "parallel");
        return would_race || suspect.words.contains(directive.name);
    };
    return is_changed ? std::optional(without(pipeline, is_dropped)) : std::nullopt;
}

// In a shrunk case, the likeliest culprit is the operator that pipelines have least often.
std::string rarest_operator(const PipelineCase &pipeline) {
    static const std::vector<std::string> commonest_first{
        "leaf", "value bounds", "add", "cast", "sub", "bitwise_xor", "lt",  "le",     "gt",  "ge", "eq",
        "ne",   "and",          "or",  "not",  "mul", "min",         "max", "select", "mod", "div"};
    std::pair<ptrdiff_t, std::string> rarest;
    for (const FuncSpec &func : pipeline.funcs) {
        for_each_expr(func, [&](const Expr &expr) {
            for_each_node(expr, [&](const Expr &node) {
                const std::string name = operator_name(node);
                const auto rank = std::find(commonest_first.begin(), commonest_first.end(), name);
                rarest = std::max(rarest, {rank - commonest_first.begin(), name});
            });
        });
    }
    return rarest.first < 2 ? "no operator" : rarest.second;
}

bool has_inexact_index(const PipelineCase &pipeline) {
    const auto is_from_a_float = [](const Expr &index) {
        return has_node<ir::Cast>(index, [](const ir::Cast &cast) { return cast.value.type().is_float(); });
    };
    bool found = false;
    for (const FuncSpec &func : pipeline.funcs) {
        for_each_expr(func, [&](const Expr &expr) {
            found = found || has_node<ir::Call>(expr, [&](const ir::Call &call) {
                        return call.call_type == ir::Call::Halide &&
                               std::any_of(call.args.begin(), call.args.end(), is_from_a_float);
                    });
        });
    }
    return found && !pipeline.strict_float;
}

// A great float's remainder can lie outside the divisor, and so outside the window.
bool may_leave_its_window(const PipelineCase &pipeline) {
    bool found = false;
    for (const FuncSpec &func : pipeline.funcs) {
        for_each_expr(func, [&](const Expr &expr) {
            found =
                found || has_node<ir::Mod>(expr, [](const ir::Mod &rest) { return rest.type.is_float(); });
        });
    }
    return found && has_inexact_index(pipeline);
}

// Stock has many messages for one mistake: it computes with its mark for an infinity.
std::string topic_of(const ExpressionCase &tried, const Outcome &outcome) {
    const auto lacks_a_bound = [&](const RangedVariable &variable) {
        return tried.is_scoped(variable.name) && (!variable.lo.defined() || !variable.hi.defined());
    };
    const std::vector<RangedVariable> &variables = tried.problem.variables;
    return outcome.symptom == Symptom::internal_error &&
                   std::any_of(variables.begin(), variables.end(), lacks_a_bound)
               ? "error on a missing end"
               : outcome.gist;
}

Attribution plainly(const Cause &cause, std::string evidence = "") {
    return {.cause = cause, .signature = cause.id(), .evidence = std::move(evidence)};
}

// For a wrong value or a stray access at which no interval is wrong.
void name_topic(Attribution &found, const PipelineCase &pipeline, const Outcome &outcome,
                const std::string &need) {
    const bool has_extern =
        std::any_of(pipeline.funcs.begin(), pipeline.funcs.end(), [](const FuncSpec &func) {
            return func.external.has_value();
        });
    const char *part =
        has_extern ? "extern stage"
        : stored_index_funcs(pipeline).empty()
            ? "boxes"
            : "clamp pass";
    const bool is_shared = !found.cause.is_an_engine();
    found.cause.topic = is_shared ? need : part;
    found.signature = found.cause.id() + ", with " + need;
    // One fault of ours must not hide behind another.
    found.cause.topic +=
        found.cause.owner == "verified" && !has_extern && need != no_schedule ? ", with " + need : "";
    found.worth = need == no_schedule ? 30 : 3;
    if (is_shared && need == no_schedule) {
        found.cause.topic += ", " + rarest_operator(pipeline);
        if (outcome.symptom == Symptom::stray_access && has_inexact_index(pipeline)) {
            found.cause = {"assumption", std::string(assumptions::floats_as_reals.name)};
        }
    } else if (is_shared && need == "sliding window" && may_leave_its_window(pipeline)) {
        found.cause = {"assumption", std::string(assumptions::floats_as_reals.name)};
    }
}

// Stock may claim a wrong interval and still give the right output, which is all that a user sees.
bool ran_rightly(const Outcome &outcome, const Case &tried) {
    const auto *pipeline = std::get_if<PipelineCase>(&tried);
    return outcome.symptom == Symptom::none ||
           (pipeline != nullptr && outcome.passed_runs.size() == pipeline->runs.size());
}

// Whether it was a comparison with stock that made it a finding.
bool is_relative(const Finding &finding) {
    return finding.file.engine != "stock" &&
           (finding.outcome.is_only_beside_stock() || is_compile_only(finding.file.target));
}

// One that kills the worker would take the rest of its batch along, and a slow one would hold it up.
bool is_costly(Symptom symptom) {
    return symptom == Symptom::crash || symptom == Symptom::hang || symptom == Symptom::slow_lowering ||
           symptom == Symptom::device_fault;
}

Attribution without_a_run(const PipelineCase &pipeline, const Outcome &outcome, const CaseFile &file) {
    Attribution found = plainly(
        {file.engine, is_compile_only(file.target) ? file.target + ": " + outcome.gist : outcome.gist});
    if (outcome.symptom == Symptom::slow_lowering) {
        found = plainly({file.engine, outcome.gist});
    }
    // One message, or slowness, may have many causes.
    if (!is_compile_only(file.target) || outcome.symptom == Symptom::slow_lowering) {
        found.cause.topic += ", " + rarest_operator(pipeline);
    }
    return found;
}

} // namespace

bool are_alike(const Outcome &a, const Outcome &b) {
    if (a.is_miscomputed() && b.is_miscomputed()) {
        return a.assumption == b.assumption;
    }
    return a.is_finding() && a.symptom == b.symptom &&
           (a.gist == b.gist || a.symptom == Symptom::refused_unless_inlined);
}

Triage::Triage(Examiner &worker, Examiner &optimizing, bool thorough)
    : worker_(worker), optimizing_(optimizing), is_thorough_(thorough) {}

std::vector<Outcome> Triage::judge(const std::vector<Case> &cases, bool stock) {
    return judge_beside_stock(worker_, cases, {stock, target_});
}

Outcome Triage::outcome_of(const Case &tried, bool stock) {
    return worker_.judge({tried}, {stock, target_}, nullptr).at(0);
}

// A stray read of Halide's own may show only now and then, with either engine.
Outcome Triage::stocks_worst(const Case &tried) {
    Outcome outcome = outcome_of(tried, true);
    for (int again = 0; again < 2 && ran_rightly(outcome, tried); again++) {
        outcome = outcome_of(tried, true);
    }
    return outcome;
}

Outcome Triage::blame(const PipelineCase &pipeline, bool stock) {
    const Outcome claims = worker_.ask_about({Request::Kind::blame, stock}, pipeline).outcomes.at(0);
    return claims.symptom == Symptom::outside_interval ? claims : Outcome();
}

std::string Triage::what_it_needs(const PipelineCase &pipeline, const Outcome &outcome, bool stock) {
    std::vector<Case> cleared;
    std::vector<const char *> topics;
    for (const Suspect &suspect : suspects()) {
        if (const std::optional<PipelineCase> other = cleared_of(suspect, pipeline)) {
            cleared.emplace_back(*other);
            topics.push_back(suspect.topic);
        }
    }
    if (!is_thorough_ && !topics.empty()) {
        return topics.front();
    }
    // Mostly one of the first will do.
    constexpr size_t at_once = 3;
    for (size_t first = 0; first < cleared.size(); first += at_once) {
        const std::span<const Case> some =
            std::span(cleared).subspan(first, std::min(at_once, cleared.size() - first));
        const std::vector<Outcome> outcomes =
            worker_.judge({some.begin(), some.end()}, {stock, target_}, nullptr);
        for (size_t i = 0; i < outcomes.size(); i++) {
            if (outcomes[i].symptom == Symptom::none ||
                (outcomes[i].is_finding() && !are_alike(outcomes[i], outcome))) {
                return topics[first + i];
            }
        }
    }
    return no_schedule;
}

namespace {

std::optional<Cause>
cause_from(const std::string &reason, const PipelineCase &pipeline, const Outcome &outcome, bool stock) {
    const std::string floats(assumptions::floats_as_reals.name);
    if ((reason == floats && outcome.symptom == Symptom::stray_access && has_inexact_index(pipeline)) ||
        (reason == "sliding window" && may_leave_its_window(pipeline))) {
        return Cause{"assumption", floats};
    }
    // The engine has a pass of its own for sliding.
    if (reason == "sliding window") {
        return Cause{stock ? "halide" : "verified", reason};
    }
    return reason == "passes after storage_folding" && !stock
               ? std::optional(Cause{"halide", reason})
               : std::nullopt;
}

} // namespace

Attribution Triage::attribute_pipeline(
    const PipelineCase &pipeline, const Outcome &outcome, const Outcome &other, bool stock) {
    const std::string engine = stock ? "stock" : "verified";
    if (outcome.symptom == Symptom::refused_unless_inlined) {
        // When Halide loses track of a Func, its bounds are missing as well.
        return plainly(!stock && other.symptom == Symptom::internal_error
                           ? Cause{"halide", other.gist}
                           : Cause{engine, "refusal that inlining removes"});
    }
    const bool was_run = outcome.checks > 0 || outcome.gist.ends_with("running");
    if (const Outcome claims = was_run ? blame(pipeline, stock) : Outcome(); claims.is_finding()) {
        const bool is_assumed = !claims.assumption.empty();
        return plainly(
            is_assumed ? Cause{"assumption", claims.assumption} : Cause{engine, claims.gist}, claims.detail);
    }
    const bool is_shared = !ran_rightly(other, pipeline) && are_alike(outcome, other);
    if (!is_shared && outcome.is_miscomputed() && is_thorough_) {
        // Other bounds than stock's may set off a fault of Halide's that stock's happen to miss.
        const std::string reason = worker_.ask_about({Request::Kind::explain, stock}, pipeline).text;
        if (const std::optional<Cause> cause = cause_from(reason, pipeline, outcome, stock)) {
            return plainly(*cause);
        }
    }
    Attribution found = plainly({is_shared ? "halide" : engine, outcome.gist});
    found.is_exclusive = ran_rightly(other, pipeline);
    found.is_open = !stock && !is_shared && !found.is_exclusive;
    if (outcome.is_miscomputed()) {
        name_topic(found, pipeline, outcome, what_it_needs(pipeline, outcome, stock));
    }
    found.worth = found.cause.owner == "verified" ? worth_if_ours : found.worth;
    return found;
}

void Triage::keep_the_run_that_fails(Finding &finding) {
    auto *pipeline = std::get_if<PipelineCase>(&finding.file.tried);
    if (pipeline == nullptr || pipeline->runs.size() == 1) {
        return;
    }
    Outcome &outcome = finding.outcome;
    const bool stock = finding.file.engine == "stock";
    if (!outcome.gist.ends_with("running")) {
        // It failed before any run, so one that stock passes says most.
        if (!stock && outcome.checks == 0 && !is_relative(finding)) {
            const std::vector<size_t> passed = outcome_of(*pipeline, true).passed_runs;
            outcome.run = passed.empty() ? 0 : passed.front();
        }
        pipeline->runs = {pipeline->runs.at(std::exchange(outcome.run, 0))};
        return;
    }
    // After a crash, which run it was is not known.
    for (size_t i = 0; pipeline->runs.size() > 1 && i < pipeline->runs.size(); i++) {
        PipelineCase one = *pipeline;
        one.runs = {pipeline->runs[i]};
        if (are_alike(outcome_of(one, stock), outcome)) {
            *pipeline = one;
        }
    }
}

Attribution Triage::attribute_alone(const Finding &finding, const Outcome &other) {
    const Outcome &outcome = finding.outcome;
    const auto *pipeline = std::get_if<PipelineCase>(&finding.file.tried);
    if (!outcome.assumption.empty()) {
        return plainly({"assumption", outcome.assumption});
    }
    if (pipeline == nullptr) {
        return plainly(
            {finding.file.engine, topic_of(std::get<ExpressionCase>(finding.file.tried), outcome)});
    }
    return is_relative(finding)
               ? without_a_run(*pipeline, outcome, finding.file)
               : attribute_pipeline(*pipeline, outcome, other, finding.file.engine == "stock");
}

Attribution Triage::attribute(Finding &finding, bool may_settle) {
    target_ = finding.file.target;
    keep_the_run_that_fails(finding);
    const Outcome &outcome = finding.outcome;
    const bool stock = finding.file.engine == "stock";
    const bool is_pipeline = std::holds_alternative<PipelineCase>(finding.file.tried);
    const Outcome other =
        is_relative(finding) || (stock && !is_pipeline) ? Outcome()
        : stock                                         ? outcome_of(finding.file.tried, false)
                                                        : stocks_worst(finding.file.tried);
    Attribution found = attribute_alone(finding, other);
    // An expression is no program. What it shows of an assumption is why a pipeline's index gets a clamp.
    const bool is_enforced =
        !is_pipeline && !outcome.assumption.empty() &&
        outcome.assumption != assumptions::index_arithmetic.name;
    found.stock_passes = !stock && !is_enforced && ran_rightly(other, finding.file.tried);
    if (found.stock_passes) {
        found.cause.owner = "verified";
        found.signature += ", where stock passes";
        found.worth = outcome.symptom == Symptom::slow_lowering ? 5 : worth_if_ours;
    } else if (found.is_open && may_settle && is_thorough_) {
        // Stock refuses much that the engine accepts. A smaller case may be one that it can speak of.
        shrink_pipeline(finding, [&](const PipelineCase &candidate) {
            const Outcome stocks = outcome_of(candidate, true);
            return ran_rightly(stocks, candidate) || are_alike(stocks, outcome) ? Step::last : Step::taken;
        });
        return attribute(finding, false);
    }
    finding.cause = found.cause;
    finding.file.stock_passes = found.stock_passes;
    found.signature += is_pipeline ? "" : ", in an expression";
    return found;
}

void Triage::shrink_pipeline(Finding &finding, const Review &review) {
    const size_t at_once = is_costly(finding.outcome.symptom) ? 1 : 6;
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(40);
    const bool stock = finding.file.engine == "stock";
    auto &smallest = std::get<PipelineCase>(finding.file.tried);
    std::vector<PipelineCase> candidates = shrinks_of(smallest);
    size_t next = 0;
    for (size_t fruitless = 0;
         fruitless < candidates.size() && std::chrono::steady_clock::now() < deadline;) {
        std::vector<Case> some;
        for (size_t i = 0; i < std::min(at_once, candidates.size() - fruitless); i++) {
            some.emplace_back(candidates[(next + i) % candidates.size()]);
        }
        const std::vector<Outcome> outcomes = judge(some, stock);
        for (size_t i = 0; i < some.size(); i++) {
            const Step step =
                are_alike(outcomes[i], finding.outcome)
                    ? review(std::get<PipelineCase>(some[i]))
                    : Step::rejected;
            if (step != Step::rejected) {
                next %= candidates.size();
                smallest = std::get<PipelineCase>(some[i]);
                finding.outcome = outcomes[i];
                candidates = step == Step::last ? std::vector<PipelineCase>() : shrinks_of(smallest);
                fruitless = 0;
                break;
            }
            next++;
            fruitless++;
        }
    }
}

void Triage::shrink_expression(Finding &finding) {
    const bool stock = finding.file.engine == "stock";
    if (finding.outcome.symptom == Symptom::crash) {
        for (const ExpressionCase &part : parts_of(std::get<ExpressionCase>(finding.file.tried))) {
            if (are_alike(outcome_of(part, stock), finding.outcome)) {
                finding.file.tried = part;
                shrink_expression(finding);
                return;
            }
        }
    } else if (const Reply reply =
                   worker_.ask_about({Request::Kind::shrink_expression, stock}, finding.file.tried);
               reply.outcomes.at(0).symptom == finding.outcome.symptom) {
        finding.file.tried = case_from_text(reply.cases.at(0)).tried;
        finding.outcome = reply.outcomes[0];
    }
}

bool Triage::keeps_its_cause(
    const PipelineCase &candidate, const Finding &finding, const Attribution &attribution) {
    const bool stock = finding.file.engine == "stock";
    if (attribution.stock_passes && !is_relative(finding) &&
        !ran_rightly(outcome_of(candidate, true), candidate)) {
        return false;
    }
    if (attribution.evidence.empty()) {
        // One error message is one fault, but a wrong value may turn into another's.
        return !(stock && attribution.is_exclusive && finding.outcome.is_miscomputed() &&
                 are_alike(finding.outcome, outcome_of(candidate, false)));
    }
    const Outcome claims = blame(candidate, stock);
    return claims.gist == attribution.cause.topic || claims.assumption == attribution.cause.topic;
}

Finding Triage::shrunk(Finding finding, const Attribution &attribution) {
    target_ = finding.file.target;
    const Finding whole = finding;
    if (std::holds_alternative<PipelineCase>(finding.file.tried)) {
        shrink_pipeline(finding, [&](const PipelineCase &candidate) {
            return keeps_its_cause(candidate, finding, attribution) ? Step::taken : Step::rejected;
        });
    } else {
        shrink_expression(finding);
    }
    Attribution again = attribute(finding, false);
    // An expression is shrunk with no word from stock, and stock may pass a pipeline only now and then.
    if (attribution.stock_passes && !again.stock_passes) {
        finding = whole;
        again = attribution;
    }
    const std::string &evidence = again.evidence;
    finding.is_shrunk = true;
    const Setting setting{finding.file.engine == "stock", target_};
    finding.is_confirmed =
        are_alike(judge_beside_stock(optimizing_, {finding.file.tried}, setting).at(0), finding.outcome);
    optimizing_.retire();
    finding.outcome.detail += evidence.empty() || evidence == finding.outcome.detail ? "" : "; " + evidence;
    return finding;
}

} // namespace boundsmith::fuzz
