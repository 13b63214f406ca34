#include "fuzz/oracle/reference.h"

#include "rules/core/syntax.h"
#include "src/ir/halide_version.h"
#include "verifier/eval/jit.h"

namespace boundsmith::fuzz {
namespace {

constexpr size_t most_evaluations = 30'000;
constexpr size_t most_points_kept = 600;

int as_int(const Cell &cell) {
    return static_cast<int>(cell.value.integer().low_bits());
}

// Nothing, outside a constant exterior.
std::optional<int> brought_inside(int at, Span span, const std::string &boundary) {
    const auto modulo = [&](int64_t period) { return ((int64_t{at} - span.min) % period + period) % period; };
    int64_t offset = int64_t{at} - span.min;
    if (boundary == "repeat_edge") {
        offset = std::clamp<int64_t>(offset, 0, span.extent - 1);
    } else if (boundary == "repeat_image") {
        offset = modulo(span.extent);
    } else if (boundary == "mirror_image") {
        const int period = 2 * span.extent;
        offset = std::min(modulo(period), period - 1 - modulo(period));
    } else if (boundary == "mirror_interior") {
        const int period = std::max(2 * span.extent - 2, 1);
        offset = std::min(modulo(period), period - modulo(period));
    }
    return offset >= 0 && offset < span.extent
               ? std::optional(span.min + static_cast<int>(offset))
               : std::nullopt;
}

harness::Region converted(const Region &region) {
    harness::Region spans;
    for (const Span span : region) {
        spans.push_back({span.min, span.extent});
    }
    return spans;
}

} // namespace

Reference::Reference(const PipelineCase &pipeline) : pipeline_(pipeline) {
    for (const FuncSpec &func : pipeline.funcs) {
        std::deque<Stage> &stages = funcs_.emplace_back().stages;
        stages.emplace_back().body = compile(func.values, nullptr, 0);
        for (const Update &update : func.updates) {
            const size_t now = stages.size();
            Stage &stage = stages.emplace_back();
            std::vector<Expr> limits;
            for (const Update::Loop &loop : update.domain) {
                limits.insert(limits.end(), {loop.min, loop.extent});
            }
            stage.domain = compile(limits, nullptr, 0);
            stage.where =
                compile({update.where.defined() ? update.where : Halide::Internal::const_true()}, &func, now);
            std::vector<Expr> body = update.values;
            body.insert(body.end(), update.site.begin(), update.site.end());
            stage.body = compile(body, &func, now);
            for (size_t i = 0; i < func.dimensions; i++) {
                stage.is_pure.at(i) =
                    Halide::Internal::equal(update.site[i], index_variable(pure_names.at(i)));
            }
        }
    }
}

Tape::Reader Reference::reader(const std::string &name, const FuncSpec *own, size_t now) {
    const Element element = Element::named(name);
    if (const InputSpec *input = pipeline_.input(name)) {
        return [this, index = static_cast<size_t>(input - pipeline_.inputs.data())](const Site &site) {
            return input_at(index, site);
        };
    }
    const FuncSpec *func = pipeline_.func(element.owner);
    if (func == nullptr) {
        throw HasNoMeaning(name + " is no Func of the case");
    }
    return [this, index = static_cast<size_t>(func - pipeline_.funcs.data()), which = element.index,
            stage = func == own ? now : func->updates.size()](const Site &site) {
        return value_at(index, stage, site).at(which);
    };
}

Reference::Program Reference::compile(const std::vector<Expr> &exprs, const FuncSpec *own, size_t now) {
    const auto readers = [this, own, now](const std::string &name, size_t element) {
        return reader(Element{name, element}.name(), own, now);
    };
    Program program{Tape(pipeline_.strict_float, readers), {}, {}};
    for (size_t i = 0; i < program.coordinates.size(); i++) {
        program.coordinates.at(i) = program.tape.variable(i < 3 ? pure_names.at(i) : domain_names.at(i - 3));
    }
    for (const Expr &expr : exprs) {
        program.results.push_back(program.tape.add(expr));
    }
    return program;
}

void Reference::set_params(Program &program) const {
    for (const auto &[name, value] : run_.params) {
        program.tape[program.tape.variable(name)] = {value};
    }
}

Reference::Tuple Reference::run(Program &program, const Point &point) {
    if (++evaluations_ > most_evaluations) {
        throw Unjudgeable("the reference would take too long");
    }
    for (size_t i = 0; i < point.size(); i++) {
        program.tape[program.coordinates.at(i)] = {point.at(i)};
    }
    if (!program.tape.run_forgivingly()) {
        throw Unjudgeable("it has undefined behaviour");
    }
    Tuple values(program.results.size());
    for (size_t i = 0; i < values.size(); i++) {
        values[i] = program.tape[program.results[i]];
    }
    return values;
}

Cell Reference::input_at(size_t input, Site site) const {
    const InputSpec &spec = pipeline_.inputs[input];
    for (size_t i = 0; i < spec.region.size(); i++) {
        const std::optional<int> inside = brought_inside(site.at(i), spec.region[i], spec.boundary);
        if (!inside && spec.boundary.empty()) {
            throw Unjudgeable("it reads outside a table");
        }
        if (!inside) {
            return {spec.type.is_float() ? Num(1.0) : Num(1)};
        }
        site.at(i) = *inside;
    }
    return {from_bits(spec.type, harness::input_bits(as_runtime_type(to_halide(spec.type)), run_.seed, input,
                                                     site, spec.special_floats))};
}

bool Reference::is_within_reach(int coordinate) const {
    const auto is_beside = [&](const ParamSpec &param) {
        const Num &value = run_.params.at(param.name);
        return is_near_a_limit(param.type, value) && (abs(value - coordinate) <= farthest_site).is_true();
    };
    return std::abs(int64_t{coordinate}) <= farthest_site || std::ranges::any_of(pipeline_.params, is_beside);
}

const Reference::Tuple &Reference::value_at(size_t func, size_t stage, const Site &site) {
    if (!std::ranges::all_of(site, [&](int at) { return is_within_reach(at); })) {
        throw Unjudgeable("it reads too far from the origin");
    }
    Stage &now = funcs_[func].stages[stage];
    Site slice{};
    for (size_t i = 0; i < slice.size(); i++) {
        slice.at(i) = now.is_pure.at(i) ? site.at(i) : 0;
    }
    if (stage > 0 && now.started.insert(slice).second) {
        run_slice(func, now, slice);
    }
    if (const auto found = now.written.find(site); found != now.written.end()) {
        return found->second;
    }
    if (stage > 0) {
        return value_at(func, stage - 1, site);
    }
    const Point point{site[0], site[1], site[2]};
    if (now.points.size() < most_points_kept) {
        now.points.push_back(point);
    }
    return now.written.emplace(site, run(now.body, point)).first->second;
}

void Reference::run_slice(size_t func, Stage &stage, const Site &slice) {
    const Tuple limits = run(stage.domain, {});
    harness::Region domain;
    for (size_t i = 0; i < limits.size(); i += 2) {
        domain.push_back({as_int(limits[i]), as_int(limits[i + 1])});
        if (domain.back().extent < 0 || std::abs(int64_t{domain.back().min}) > farthest_site) {
            throw Unjudgeable("it has a negative or distant reduction domain");
        }
    }
    const size_t count = pipeline_.funcs[func].values.size();
    harness::for_each_site(domain, [&](const Site &step) {
        const Point point{slice[0], slice[1], slice[2], step[0], step[1]};
        const Cell is_taken = run(stage.where, point).front();
        is_all_loose_ |= is_taken.is_loose;
        if (as_int(is_taken) == 0) {
            return;
        }
        Tuple values = run(stage.body, point);
        Site site{};
        for (size_t i = count; i < values.size(); i++) {
            if (values[i].is_unconfined()) {
                throw Unjudgeable("it has undefined behaviour");
            }
            site.at(i - count) = as_int(values[i]);
            is_all_loose_ |= values[i].is_loose;
        }
        values.resize(count);
        stage.written[site] = std::move(values);
        if (stage.points.size() < most_points_kept) {
            stage.points.push_back(point);
        }
    });
}

harness::Trial Reference::trial_of(const Run &run) {
    // The first call must have no undefined behaviour either.
    const std::vector<uint64_t> before =
        run.before.empty() ? std::vector<uint64_t>() : trial_with({run.region, run.before, run.seed}).params;
    harness::Trial trial = trial_with(run);
    trial.before = before;
    return trial;
}

harness::Trial Reference::trial_with(const Run &run) {
    run_ = run;
    evaluations_ = 0;
    is_all_loose_ = !run.before.empty() && std::ranges::any_of(pipeline_.funcs, [](const FuncSpec &func) {
        return has_intrinsic(func, Halide::Internal::Call::memoize_expr);
    });
    for (Func &func : funcs_) {
        for (Stage &stage : func.stages) {
            stage.written.clear();
            stage.started.clear();
            stage.points.clear();
            for (Program *program : {&stage.domain, &stage.where, &stage.body}) {
                set_params(*program);
            }
        }
    }
    harness::Trial trial{{}, {}, {}, converted(run.region), run.seed, run.stale};
    for (const InputSpec &input : pipeline_.inputs) {
        trial.inputs.push_back({input.name, as_runtime_type(to_halide(input.type)), input.dimensions,
                                converted(input.region), input.special_floats});
    }
    for (const ParamSpec &param : pipeline_.params) {
        trial.params.push_back(to_bits(param.type, run.params.at(param.name)));
    }
    const FuncSpec &last = pipeline_.funcs.back();
    for (size_t i = 0; i < last.values.size(); i++) {
        const Type type = from_halide(last.values[i].type());
        harness::Output &output = trial.outputs.emplace_back(as_runtime_type(to_halide(type)));
        harness::for_each_site(trial.region, [&](const Site &site) {
            const Cell &cell = value_at(funcs_.size() - 1, last.updates.size(), site)[i];
            output.expected.push_back(
                cell.is_loose ? std::nullopt : std::optional(to_bits(type, cell.value)));
        });
    }
    for (harness::Output &output : is_all_loose_ ? trial.outputs : std::span<harness::Output>()) {
        output.expected.assign(output.expected.size(), std::nullopt);
    }
    return trial;
}

void Reference::evaluate(const Expr &expr, const std::vector<Point> &points,
                         const std::function<void(const Cell &)> &visit) {
    Program program = compile({expr}, nullptr, 0);
    set_params(program);
    for (const Point &point : points) {
        try {
            evaluations_ = 0;
            Cell cell = run(program, point).front();
            cell.is_loose |= is_all_loose_;
            if (!cell.is_made_up && std::isfinite(cell.value.real())) {
                visit(cell);
            }
        } catch (const Unjudgeable &) {
            continue;
        }
    }
}

} // namespace boundsmith::fuzz
