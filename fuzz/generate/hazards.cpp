#include "fuzz/generate/hazards.h"

#include "fuzz/generate/sketch.h"

#include <fmt/format.h>

namespace boundsmith::fuzz {
namespace {

class HazardWriter {
public:
    HazardWriter(PipelineCase &pipeline, Draw &draw) : case_(pipeline), sketch_(pipeline), draw_(draw) {}

    Choices write() && {
        if (case_.strict_float && draw_.percent(60)) {
            test_for_special_floats();
        } else {
            look_up_beneath_a_clamp();
        }
        return std::move(choices_);
    }

private:
    std::string read(Type type, const char *site = "x") {
        return fmt::format("{}({})", sketch_.input(type), site);
    }

    std::string param(Type type, std::vector<Num> values) {
        std::string name = sketch_.param(type);
        choices_[name] = std::move(values);
        return name;
    }

    // A Func, which the schedule may store or inline, or else the expression itself.
    std::string staged(const std::string &value) {
        return draw_.percent(70) ? sketch_.func(value) + "(x)" : value;
    }

    std::string special_float() {
        if (draw_.one_in(3)) {
            return param(
                types::float32, {HUGE_VAL, -HUGE_VAL, std::nan(""), 0x1p32, -0x1p66, 0x1p127, 2.5, -7.0});
        }
        return sketch_.input(types::float32, true) + "(x)";
    }

    void test_for_special_floats() {
        const std::string value = special_float();
        const std::string largest = fmt::format("{:.1f}f", std::numeric_limits<float>::max());
        const std::string test = fmt::format(
            fmt::runtime(draw_.among({"abs({0}) > {1}", "{0} > {1}", "{0} < -{1}", "{0} != {0}",
                                      "!({0} <= {1})", "abs({0}) <= {1}"})),
            value, largest);
        if (draw_.one_in(3)) {
            const std::string table = sketch_.func("3*x + 1");
            sketch_.func(fmt::format("{}(select({}, 70, x % 5))", table, test));
            return;
        }
        const std::string marks = sketch_.func("x % 5");
        if (draw_.one_in(3)) {
            sketch_.update(fmt::format("{}(x) + rx", marks), 3, test);
        } else {
            sketch_.update(fmt::format("select({}, 7, {}(x))", test, marks));
        }
    }

    std::string from_a_special_float() {
        const char *form = draw_.among(
            {"{0}", "max({0}, 100.0f)", "min({0}, 20.0f)", "sqrt_f32({0})", "{0} % 10.0f", "abs({0})",
             "{0}*{0}", "max(min({0}, 9.0f), 2.0f)", "sin_f32({0})*8.0f", "floor_f32({0}/4.0f)",
             "{0} - {0}"});
        const std::string value = fmt::format(fmt::runtime(form), special_float());
        return fmt::format("int32({})", draw_.one_in(3) ? staged(value) : value);
    }

    std::string from_a_false_promise() {
        const int most = draw_.among({1, 1, 3, 15});
        const auto promised = [&](const char *site) {
            return fmt::format("unsafe_promise_clamped(int32({}), 0, {})", read(types::uint8, site), most);
        };
        if (draw_.one_in(2)) {
            return promised("x");
        }
        const std::string count = sketch_.func("0");
        const std::string term = promised("x + rx");
        sketch_.update(
            fmt::format(
                fmt::runtime(draw_.among({"{}(x) + {}", "{}(x) + {}", "max({}(x), {})"})), count, term),
            draw_.between(2, 5));
        return count + "(x)";
    }

    std::string from_a_wide_shift() {
        const std::string byte = read(types::uint8);
        return fmt::format(
            fmt::runtime(draw_.among(
                {"int32(shift_left((uint8)1, count_trailing_zeros({})))",
                 "int32(shift_left((uint8)3, {} % (uint8)12))",
                 "int32(shift_right((uint8)200, max({}, (uint8)5)))",
                 "shift_right(900, uint32({} % (uint8)8) + (uint32)28)",
                 "int32(shift_right((uint16)900, uint16({} % (uint8)12) + (uint16)7))"})),
            byte);
    }

    std::string from_bits_past_the_end() {
        const std::string word = read(types::uint32);
        const std::string offset = read(types::int32);
        return fmt::format(
            "int32((uint8)extract_bits({}, max(min({}, 40), {})))", word, offset, draw_.between(24, 30));
    }

    std::string from_the_least_int32() {
        if (draw_.one_in(2)) {
            return fmt::format("int32(abs({}))", read(types::int32));
        }
        return fmt::format(
            "int32(abs(x % 8 + {}))", param(types::int32, {INT32_MIN, INT32_MIN, INT32_MIN + 1, -5}));
    }

    // It starts where floats are two apart, so every step rounds up, as late steps of a longer sum do.
    std::string from_a_long_sum() {
        const std::string total = sketch_.func("16777216.0f");
        const std::string term = read(types::float32, "rx");
        sketch_.update(
            fmt::format("{}(x) + max(min({}, 1.25f), {})", total, term, draw_.among({"0.0f", "1.125f"})),
            draw_.between(30, 150));
        return fmt::format("int32({}(x)) - 16777216", total);
    }

    std::string from_a_narrow_mux() {
        constexpr int past_int8 = 140;
        std::string positions;
        for (int i = 0; i + 1 < past_int8; i++) {
            positions += fmt::format("{}, ", 5 * i);
        }
        return fmt::format("mux({}, {}0)", read(types::int8), positions);
    }

    // The schedule memoizes a Func that has a tag.
    std::string from_a_cache() {
        const std::string shift = param(types::int32, {0, 3, 200, 500});
        return sketch_.func(clamped(fmt::format("x + memoize_expr({}, 0)", shift))) + "(x)";
    }

    std::string clamped(const std::string &value) const {
        return fmt::format("max(min({}, {}), {})", value, most_, least_);
    }

    void look_up_beneath_a_clamp() {
        struct Kind {
            const char *feature;
            std::string (HazardWriter::*write)();
        };
        static constexpr std::array<Kind, 12> kinds{{
            {"special floats", &HazardWriter::from_a_special_float},
            {"special floats", &HazardWriter::from_a_special_float},
            {"special floats", &HazardWriter::from_a_special_float},
            {"unsafe_promise_clamped", &HazardWriter::from_a_false_promise},
            {"unsafe_promise_clamped", &HazardWriter::from_a_false_promise},
            {"memoize_tag", &HazardWriter::from_a_cache},
            {"filled cache", &HazardWriter::from_a_cache},
            {"shift_left", &HazardWriter::from_a_wide_shift},
            {"bit field", &HazardWriter::from_bits_past_the_end},
            {"Param near a limit", &HazardWriter::from_the_least_int32},
            {"add", &HazardWriter::from_a_long_sum},
            {"narrow mux", &HazardWriter::from_a_narrow_mux},
        }};
        const Kind &kind = draw_.pick_leaning(kinds, [](const Kind &one) { return one.feature; });
        const std::string value = (this->*kind.write)();
        const std::string index = draw_.one_in(2) ? clamped(staged(value)) : staged(clamped(value));
        const std::string table = sketch_.func("3*x + 1");
        sketch_.func(fmt::format("{}({})", table, index));
    }

    PipelineCase &case_;
    Sketch sketch_;
    Draw &draw_;
    Choices choices_;
    int least_ = draw_.among({0, 0, -8, -50});
    int most_ = draw_.among({50, 255, 999, 999});
};

} // namespace

Choices add_hazard(PipelineCase &pipeline, Draw &draw) {
    return HazardWriter(pipeline, draw).write();
}

} // namespace boundsmith::fuzz
