#include "fuzz/cases/case_file.h"

#include "fuzz/cases/directives.h"
#include "fuzz/cases/well_formed.h"
#include "rules/core/syntax.h"
#include "verifier/parser/parser.h"
#include "verifier/support/files.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace boundsmith::fuzz {
namespace {

using Json = nlohmann::ordered_json;

constexpr int format = 1;
constexpr size_t largest_file = size_t{1} << 20;

template <class Item, class Write>
Json written(const std::vector<Item> &items, Write write) {
    Json list = Json::array();
    for (const Item &item : items) {
        list.push_back(write(item));
    }
    return list;
}

Json expr_json(const Expr &expr) {
    return expr.defined() ? Json(to_string(expr)) : Json();
}

Json number_json(Type type, const Num &number) {
    return to_string(make_literal(type, number));
}

Json region_json(const Region &region) {
    return written(region, [](Span span) { return Json{span.min, span.extent}; });
}

// What is empty or false is left out.
Json sparse(const Json &fields) {
    Json kept = Json::object();
    for (const auto &[key, value] : fields.items()) {
        if (!value.empty() && value != false && value != Json("")) {
            kept[key] = value;
        }
    }
    return kept;
}

Json expression_json(const ExpressionCase &tried) {
    const auto variable_json = [&](const RangedVariable &variable) {
        return sparse(
            {{"name", variable.name},
             {"type", variable.type.name()},
             {"value", number_json(variable.type, tried.values.at(variable.name))},
             {"interval", tried.is_scoped(variable.name)
                              ? Json::array({expr_json(variable.lo), expr_json(variable.hi)})
                              : Json()}});
    };
    return sparse({{"text", expr_json(tried.problem.expr)},
                   {"variables", written(tried.problem.variables, variable_json)},
                   {"constant_mode", tried.constant_mode}});
}

Json func_json(const FuncSpec &func) {
    const auto loop_json = [](const Update::Loop &loop) {
        return Json::array({expr_json(loop.min), expr_json(loop.extent)});
    };
    const auto update_json = [&](const Update &update) {
        return sparse(
            {{"site", written(update.site, expr_json)},
             {"values", written(update.values, expr_json)},
             {"domain", written(update.domain, loop_json)},
             {"where", expr_json(update.where)}});
    };
    Json fields{{"name", func.name}, {"dimensions", func.dimensions}};
    if (func.external) {
        fields["extern"] = {
            {"source", func.external->source},
            {"first", func.external->first},
            {"last", func.external->last}};
    } else {
        fields["values"] = written(func.values, expr_json);
        fields["updates"] = written(func.updates, update_json);
    }
    return sparse(fields);
}

Json pipeline_json(const PipelineCase &tried) {
    const auto input_json = [](const InputSpec &input) {
        return sparse(
            {{"name", input.name},
             {"type", input.type.name()},
             {"dimensions", input.dimensions},
             {"region", region_json(input.region)},
             {"boundary", input.boundary},
             {"special_floats", input.special_floats}});
    };
    const auto param_json = [](const ParamSpec &param) {
        const Json range =
            param.range
                ? Json::array(
                      {number_json(param.type, param.range->lo), number_json(param.type, param.range->hi)})
                : Json();
        return sparse({{"name", param.name}, {"type", param.type.name()}, {"range", range}});
    };
    const auto directive_json = [](const Directive &directive) {
        return fmt::format("{} {}{}{}", directive.stage, directive.name, directive.words.empty() ? "" : " ",
                           fmt::join(directive.words, " "));
    };
    const auto run_json = [&](const Run &run) {
        Json params;
        Json before;
        for (const ParamSpec &param : tried.params) {
            params[param.name] = number_json(param.type, run.params.at(param.name));
            if (!run.before.empty()) {
                before[param.name] = number_json(param.type, run.before.at(param.name));
            }
        }
        return sparse(
            {{"region", region_json(run.region)},
             {"params", params},
             {"before", before},
             {"seed", run.seed},
             {"stale", run.stale}});
    };
    return sparse(
        {{"inputs", written(tried.inputs, input_json)},
         {"params", written(tried.params, param_json)},
         {"funcs", written(tried.funcs, func_json)},
         {"schedule", written(tried.schedule, directive_json)},
         {"strict_float", tried.strict_float},
         {"sanitized", tried.is_sanitized},
         {"runs", written(tried.runs, run_json)}});
}

class Reader {
public:
    ExpressionCase expression(const Json &fields) {
        allow(fields, {"text", "variables", "constant_mode"});
        ExpressionCase tried{.constant_mode = fields.value("constant_mode", false)};
        for (const Json &variable : list(fields, "variables")) {
            allow(variable, {"name", "type", "value", "interval"});
            declare(variable);
        }
        for (const Json &variable : list(fields, "variables")) {
            RangedVariable &added = tried.problem.variables.emplace_back(variable.at("name"), type(variable));
            tried.values[added.name] = number(variable.at("value"), added.type);
            if (variable.contains("interval")) {
                tried.scoped.push_back(added.name);
                added.lo = optional_expr(variable["interval"].at(0));
                added.hi = optional_expr(variable["interval"].at(1));
            }
        }
        tried.problem.expr = expr(fields.at("text"));
        return tried;
    }

    PipelineCase pipeline(const Json &fields) {
        allow(fields, {"inputs", "params", "funcs", "schedule", "strict_float", "sanitized", "runs"});
        PipelineCase tried{.strict_float = fields.value("strict_float", false),
                           .is_sanitized = fields.value("sanitized", false)};
        for (const Json &input : list(fields, "inputs")) {
            allow(input, {"name", "type", "dimensions", "region", "boundary", "special_floats"});
            declare(input);
            tried.inputs.push_back({input.at("name"), type(input), input.at("dimensions"), region(input),
                                    input.value("boundary", ""), input.value("special_floats", false)});
        }
        for (const Json &param : list(fields, "params")) {
            allow(param, {"name", "type", "range"});
            declare(param);
            ParamSpec &added = tried.params.emplace_back(param.at("name"), type(param));
            if (param.contains("range")) {
                added.range = {
                    number(param["range"].at(0), added.type), number(param["range"].at(1), added.type)};
            }
        }
        for (const Json &one : list(fields, "funcs")) {
            tried.funcs.push_back(func(one));
        }
        for (const Json &line : list(fields, "schedule")) {
            std::istringstream words(line.get<std::string>());
            Directive &directive = tried.schedule.emplace_back();
            words >> directive.stage >> directive.name;
            directive.words.assign(std::istream_iterator<std::string>(words), {});
        }
        for (const Json &one : list(fields, "runs")) {
            allow(one, {"region", "params", "before", "seed", "stale"});
            Run &run = tried.runs.emplace_back(
                region(one), Model(), one.value("seed", 0U), one.value("stale", false));
            for (const ParamSpec &param : tried.params) {
                run.params[param.name] = argument(one.at("params").at(param.name), param.type);
                if (one.contains("before")) {
                    run.before[param.name] = argument(one["before"].at(param.name), param.type);
                }
            }
        }
        return tried;
    }

private:
    // A misspelt field would otherwise be a different case, silently.
    static void allow(const Json &fields, std::initializer_list<std::string_view> known) {
        for (const auto &[key, value] : fields.get_ref<const Json::object_t &>()) {
            if (std::find(known.begin(), known.end(), key) == known.end()) {
                throw std::invalid_argument(
                    fmt::format("'{}' is no field; here they are {}", key, fmt::join(known, ", ")));
            }
        }
    }

    static std::vector<Json> list(const Json &fields, const char *key) {
        return fields.contains(key) ? fields[key].get_ref<const Json::array_t &>() : std::vector<Json>();
    }

    static Type type(const Json &fields) {
        const std::string name = fields.at("type");
        const std::optional<Halide::Type> type = parse_type(name);
        if (!type || type->is_vector() || from_halide(*type).is_opaque()) {
            throw std::invalid_argument("there are no rules for the type '" + name + "'");
        }
        return from_halide(*type);
    }

    static Region region(const Json &fields) {
        Region spans;
        for (const Json &span : list(fields, "region")) {
            spans.push_back({span.at(0), span.at(1)});
        }
        return spans;
    }

    void declare(const Json &fields) {
        check_name(fields.at("name"));
        if (!declared_.emplace(fields.at("name"), to_halide(type(fields))).second) {
            throw std::invalid_argument(fields.at("name").get<std::string>() + " is defined twice");
        }
    }

    Expr expr(const Json &written) const {
        const std::string text = written;
        try {
            return parse_expr_as_written(text, declared_);
        } catch (const ParseError &error) {
            throw std::invalid_argument(error.what() + ("\n" + point_at(text, error.position())));
        }
    }

    Expr optional_expr(const Json &written) const { return written.is_null() ? Expr() : expr(written); }

    std::vector<Expr> exprs(const Json &fields, const char *key) const {
        std::vector<Expr> all;
        for (const Json &one : list(fields, key)) {
            all.push_back(expr(one));
        }
        return all;
    }

    Num number(const Json &written, Type type) const {
        const Expr literal = expr(written);
        const std::optional<Num> value = literal_value(literal);
        if (!value || value->is_real() != type.is_float() || !limits(type).contains(*value).is_true()) {
            throw std::invalid_argument(fmt::format("{} is no {}", to_string(literal), type.name()));
        }
        return *value;
    }

    // Only what a run gives a Param may be infinite or NaN.
    Num argument(const Json &written, Type type) const {
        const std::optional<Num> value = literal_value(expr(written));
        return type.is_float() && value && !std::isfinite(value->real()) ? *value : number(written, type);
    }

    FuncSpec func(const Json &fields) {
        allow(fields, {"name", "dimensions", "values", "updates", "extern"});
        FuncSpec spec{fields.at("name"), fields.at("dimensions"), exprs(fields, "values"), {}, {}};
        if (fields.contains("extern") && spec.dimensions - 1 < pure_names.size()) {
            const Json &external = fields["extern"];
            spec = extern_func(spec.name, spec.dimensions,
                               {external.at("source"), external.at("first"), external.at("last")});
        }
        for (size_t i = 0; i < spec.values.size(); i++) {
            declared_.emplace(Element{spec.name, i}.name(), spec.values[i].type());
        }
        for (const Json &update : list(fields, "updates")) {
            allow(update, {"site", "values", "domain", "where"});
            Update &added = spec.updates.emplace_back(exprs(update, "site"), exprs(update, "values"));
            for (const Json &loop : list(update, "domain")) {
                added.domain.push_back({expr(loop.at(0)), expr(loop.at(1))});
            }
            added.where = optional_expr(update.value("where", Json()));
        }
        return spec;
    }

    VariableTypes declared_;
};

} // namespace

std::string to_text(const CaseFile &file) {
    Json fields = sparse(
        {{"format", format},
         {"cause", file.cause},
         {"engine", file.engine},
         {"target", file.target},
         {"stock_passes", file.stock_passes}});
    if (const auto *expression = std::get_if<ExpressionCase>(&file.tried)) {
        fields["expression"] = expression_json(*expression);
    } else {
        fields["pipeline"] = pipeline_json(std::get<PipelineCase>(file.tried));
    }
    return fields.dump(2) + "\n";
}

CaseFile case_from_text(const std::string &text) try {
    const Json fields = Json::parse(text, [](int depth, Json::parse_event_t, Json &) {
        return depth < 16 ? true : throw std::invalid_argument("it is nested more deeply than any case");
    });
    if (fields.at("format") != format) {
        throw std::invalid_argument(fmt::format(
            "it has format {}, and this release reads format {}", fields["format"].dump(), format));
    }
    CaseFile file{
        {},
        fields.value("engine", "verified"),
        fields.value("target", "host"),
        fields.value("cause", ""),
        fields.value("stock_passes", false)};
    file.tried =
        fields.contains("expression")
            ? Case(Reader().expression(fields["expression"]))
            : Case(Reader().pipeline(fields.at("pipeline")));
    check_well_formed(file.tried);
    return file;
} catch (const Json::exception &error) {
    const std::string_view what = error.what();
    throw std::invalid_argument(std::string(what.substr(what.find("] ") + 2)));
}

CaseFile read_case(const std::filesystem::path &path) {
    try {
        return case_from_text(read_file(path, largest_file));
    } catch (const std::invalid_argument &error) {
        throw std::invalid_argument(fmt::format("{} is no case file: {}", path.string(), error.what()));
    }
}

} // namespace boundsmith::fuzz
