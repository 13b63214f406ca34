#include "fuzz/generate/algorithm.h"

#include "fuzz/generate/hazards.h"
#include "fuzz/generate/values.h"
#include "rules/core/syntax.h"

namespace boundsmith::fuzz {
namespace {

namespace ir = Halide::Internal;

constexpr size_t runs_each = 8;
// No update visits more points than this in one slice.
constexpr int most_steps = 20;
const Range small_param{-5, 9};

Range data_range(Type type) {
    return type.is_float() ? Range{-300.0, 300.0} : limits(type);
}

class AlgorithmWriter {
public:
    explicit AlgorithmWriter(Draw &draw) : draw_(draw), values_(draw) {
        for (const char *name : pure_names) {
            values_.reaches[name] = {{-2 * farthest_site, 2 * farthest_site}, {-8, 20}};
        }
        for (const char *name : domain_names) {
            values_.reaches[name] = {{-64, 64}, {-5, 12}};
        }
    }

    PipelineCase write(bool for_gpu) && {
        case_.strict_float = draw_.percent(15, "strict_float");
        for (int count = draw_.among({0, 1, 1, 2}); count > 0; count--) {
            add_param();
        }
        for (int count = draw_.among({0, 1, 1, 1, 2}); count > 0; count--) {
            add_input();
        }
        const bool has_hazard = draw_.percent(case_.strict_float ? 25 : 12);
        if (has_hazard) {
            add_hazardous_source();
        }
        for (int count = has_hazard ? draw_.among({0, 0, 1, 2}) : draw_.among({1, 1, 2, 2, 2, 2, 3, 3, 4, 5});
             count > 0; count--) {
            add_func(draw_.percent(40) && count > 1 ? index_func() : data_func(false));
        }
        add_func(data_func(true));
        for (size_t i = 0; i < runs_each; i++) {
            add_run(for_gpu);
        }
        return std::move(case_);
    }

private:
    Type data_type() {
        if (draw_.percent(case_.strict_float ? 40 : 5)) {
            return draw_.one_in(4) && !draw_.is_narrow ? types::float64 : types::float32;
        }
        return draw_.percent(40) ? types::int32 : values_.integer_type();
    }

    void add_hazardous_source() {
        choices_ = add_hazard(case_, draw_);
        const std::string &name = case_.funcs.back().name;
        values_.reaches[name] = Reach::of({-largest_hazard, largest_hazard});
        values_.sources.push_back({name, types::int32, 1, false, {}});
        unread_.push_back(values_.sources.back());
    }

    std::string next_name() const { return "f" + std::to_string(case_.funcs.size() + 1); }

    void add_param() {
        const bool is_small = case_.params.empty();
        ParamSpec param{
            "p" + std::to_string(case_.params.size() + 1), is_small ? types::int32 : data_type(), {}};
        Range range = is_small ? small_param : data_range(param.type);
        if (draw_.one_in(3)) {
            range = is_small ? Range{draw_.between(-5, 1), draw_.between(2, 9)} : draw_.range(param.type);
            param.range = range;
        }
        values_.reaches[param.name] = Reach::of(range);
        values_.params.push_back(ir::Variable::make(to_halide(param.type), param.name));
        case_.params.push_back(param);
    }

    void add_input() {
        InputSpec input{
            "in" + std::to_string(case_.inputs.size() + 1), data_type(), 1 + draw_.below(2), {}, ""};
        if (draw_.percent(45)) {
            for (size_t i = 0; i < input.dimensions; i++) {
                input.region.push_back({draw_.between(-3, 2), draw_.between(1, 9)});
            }
            const auto itself = [](const char *name) { return name; };
            input.boundary = draw_.percent(65) ? draw_.pick_leaning(boundaries, itself) : "";
        }
        values_.reaches[input.name] = Reach::of(data_range(input.type));
        const bool is_table = !input.region.empty() && input.boundary.empty();
        values_.sources.push_back({input.name, input.type, input.dimensions, is_table && draw_.one_in(2),
                                   is_table ? input.region : Region()});
        unread_.push_back(values_.sources.back());
        case_.inputs.push_back(input);
    }

    // Works out the reach of each element. False if some step of an update may be undefined.
    bool reach_through(const FuncSpec &func, const std::vector<Expr> &values, int steps, bool keeps_old) {
        for (int step = 0; step < steps; step++) {
            for (size_t i = 0; i < values.size(); i++) {
                const std::optional<Reach> reach = values_.reach_of(values[i]);
                if (!reach) {
                    return false;
                }
                Reach &known = values_.reaches[Element{func.name, i}.name()];
                known =
                    keeps_old ? Reach{hull(known.far, reach->far), hull(known.near, reach->near)} : *reach;
            }
        }
        return true;
    }

    void add_func(FuncSpec func) {
        reach_through(func, func.values, 1, false);
        const bool is_index = std::exchange(is_index_, false);
        for (int count = func.external ? 0 : 2; count > 0 && draw_.percent(is_index ? 12 : 25, "update");
             count--) {
            const Update update = is_index ? position_update(func) : data_update(func);
            if (!update.domain.empty() && !update.names_its_domain()) {
                continue;
            }
            const std::map<std::string, Reach> before = values_.reaches;
            if (reach_through(func, update.values, update.domain.empty() ? 1 : most_steps, true)) {
                func.updates.push_back(update);
            } else {
                values_.reaches = before;
            }
        }
        const std::set<std::string> read = names_in(func);
        std::erase_if(unread_, [&](const Source &source) {
            return read.contains(Element::named(source.name).owner);
        });
        for (size_t i = 0; i < func.values.size(); i++) {
            values_.sources.push_back(
                {Element{func.name, i}.name(),
                 from_halide(func.values[i].type()),
                 func.dimensions,
                 is_index,
                 {}});
        }
        if (!is_index) {
            unread_.push_back(values_.sources.back());
        }
        case_.funcs.push_back(std::move(func));
    }

    FuncSpec index_func() {
        FuncSpec func{next_name(), draw_.among<size_t>({1, 1, 2}), {}, {}, {}};
        values_.coordinates = pure_site(func.dimensions);
        for (int count = draw_.percent(20, "tuple") ? 2 : 1; count > 0; count--) {
            func.values.push_back(values_.index(0, 2));
        }
        is_index_ = true;
        return func;
    }

    // The output reads whatever nothing else has.
    FuncSpec data_func(bool is_output) {
        const FuncSpec *last = case_.funcs.empty() ? nullptr : &case_.funcs.back();
        if (!is_output && last != nullptr && last->values.size() == 1 &&
            last->values[0].type() == Halide::Int(32) && draw_.percent(12, "extern stage")) {
            const int first = draw_.between(-2, 1);
            return extern_func(
                next_name(), last->dimensions, {last->name, first, first + draw_.between(0, 3)});
        }
        FuncSpec func{next_name(), draw_.one_in(30) ? 3 : 1 + draw_.below(2), {}, {}, {}};
        values_.coordinates = pure_site(func.dimensions);
        const Type type = data_type();
        Expr value = values_.involving(values_.coordinates.back(), type, draw_.between(0, 1));
        for (size_t i = unread_.size(); i-- > 0 && (is_output || draw_.percent(80));) {
            for (int taps = draw_.among({1, 1, 1, 2}); taps > 0; taps--) {
                value = joined(value, unread_[i], type);
            }
        }
        func.values.push_back(value);
        if (draw_.percent(12, "tuple")) {
            const Type other = data_type();
            func.values.insert(func.values.begin(), values_.value(other, 2));
        }
        return func;
    }

    // Both parts show in the result, so that a wrong one does.
    Expr joined(const Expr &value, const Source &source, Type type) {
        const Expr read = values_.read(source, 2);
        Expr part = values_.involving(read, type, draw_.one_in(3) ? 1 : 0);
        if (draw_.one_in(4)) {
            const Expr other =
                draw_.one_in(2) ? values_.involving(values_.read(source, 1), type, 0)
                                : ir::make_one(to_halide(type));
            part = ir::Select::make(values_.condition(draw_.between(0, 1)), part, other);
        }
        return values_.checked(make<ir::Add>({value, part})).value_or(type.is_float() ? part : value ^ part);
    }

    // A byte of an input that nothing else reads, as a histogram's pixels and a mask are.
    Expr lone_read() {
        const InputSpec input{"in" + std::to_string(case_.inputs.size() + 1), types::uint8, 1, {}, ""};
        case_.inputs.push_back(input);
        values_.reaches[input.name] = Reach::of(limits(input.type));
        return ir::Cast::make(Halide::Int(32), read_of(input.name, input.type, {values_.coordinates.back()}));
    }

    void add_domain(Update &update) {
        const bool has_param = !values_.params.empty();
        const int count = draw_.among({1, 1, 1, 2});
        for (int i = 0; i < count; i++) {
            Update::Loop loop{draw_.between(-2, 2), draw_.between(1, i == 0 ? 5 : 4)};
            if (has_param && draw_.one_in(5)) {
                loop.min = values_.params.front();
            } else if (has_param && draw_.one_in(5)) {
                loop.extent = make<ir::Max>({make<ir::Min>({values_.params.front(), loop.extent}), 0});
            }
            update.domain.push_back(loop);
            values_.coordinates.push_back(index_variable(domain_names.at(static_cast<size_t>(i))));
        }
        if (draw_.percent(35, "where")) {
            update.where = draw_.one_in(3) ? make<ir::LT>({lone_read(), 100}) : values_.condition(1);
        }
    }

    static std::vector<Expr> reads_of(const FuncSpec &func, const std::vector<Expr> &site) {
        std::vector<Expr> reads(func.values.size());
        for (size_t i = 0; i < reads.size(); i++) {
            reads[i] = read_of(Element{func.name, i}.name(), from_halide(func.values[i].type()), site);
        }
        return reads;
    }

    // A running extreme, a sum, or the position of an extreme.
    Update position_update(const FuncSpec &func) {
        Update update{pure_site(func.dimensions), {}, {}, {}};
        values_.coordinates = update.site;
        add_domain(update);
        update.values = reads_of(func, update.site);
        const std::array step{update.values.back(), values_.index(func.dimensions, 1)};
        const Expr position = values_.coordinates.back();
        if (update.values.size() > 1) {
            update.values = {
                ir::Select::make(make<ir::GT>(step), position, update.values[0]), make<ir::Min>(step)};
        } else if (draw_.one_in(3)) {
            update.values[0] = make<ir::Add>({step[0], make<ir::Mod>({step[1], 3})});
        } else {
            update.values[0] = draw_.one_in(2) ? make<ir::Min>(step) : make<ir::Max>(step);
        }
        return update;
    }

    // A reduction, a scan, a scatter, or a change to every point or to one.
    Update data_update(const FuncSpec &func) {
        Update update{pure_site(func.dimensions), {}, {}, {}};
        const bool scatters = draw_.percent(45);
        const size_t scattered = draw_.below(func.dimensions);
        values_.coordinates = update.site;
        if (scatters) {
            values_.coordinates.erase(values_.coordinates.begin() + static_cast<ptrdiff_t>(scattered));
        }
        if (draw_.percent(85)) {
            add_domain(update);
        }
        std::vector<Expr> source = update.site;
        if (scatters) {
            const bool is_scan = !update.domain.empty() && draw_.one_in(3);
            Expr &written = update.site[scattered];
            written =
                is_scan ? index_variable("rx")
                : !update.domain.empty() && draw_.one_in(2)
                    ? make<ir::Mod>({lone_read(), draw_.between(2, 9)})
                    : values_.index(func.dimensions - 1, 2);
            written =
                written.as<ir::Variable>() != nullptr && !is_scan ? make<ir::Add>({written, 1}) : written;
            source[scattered] = is_scan ? make<ir::Sub>({written, 1}) : written;
        }
        for (const Expr &old : reads_of(func, source)) {
            const Type type = from_halide(old.type());
            const Expr term =
                values_.sources.empty() ? values_.value(type, 1) : values_.involving(last_read(), type, 0);
            const std::array step{old, term};
            update.values.push_back(
                draw_.percent(60) ? make<ir::Add>(step)
                : draw_.one_in(3) ? term
                                  : make<ir::Max>(step));
        }
        return update;
    }

    Expr last_read() { return values_.read(Source(values_.sources.back()), 1); }

    void add_run(bool for_gpu) {
        Run run{{}, {}, static_cast<uint32_t>(draw_.below(1'000'000)), for_gpu && draw_.one_in(3)};
        const size_t dimensions = case_.funcs.back().dimensions;
        for (size_t i = 0; i < dimensions; i++) {
            const int longest = dimensions == 1 ? 37 : dimensions == 2 ? 13 : 5;
            run.region.push_back({draw_.one_in(3) ? 0 : draw_.between(-9, 9),
                                  draw_.one_in(6) ? 1 : draw_.between(2, longest)});
        }
        for (const ParamSpec &param : case_.params) {
            run.params[param.name] =
                choices_.contains(param.name)
                    ? draw_.pick(choices_.at(param.name))
                    : draw_.inside(param.type, values_.reaches.at(param.name).far);
        }
        case_.runs.push_back(run);
    }

    Draw &draw_;
    Values values_;
    PipelineCase case_;
    std::vector<Source> unread_;
    Choices choices_;
    bool is_index_ = false;
};

} // namespace

PipelineCase random_algorithm(Draw &draw, bool for_gpu) {
    return AlgorithmWriter(draw).write(for_gpu);
}

} // namespace boundsmith::fuzz
