#include "fuzz/oracle/witness_run.h"

#include "fuzz/oracle/batch.h"
#include "fuzz/oracle/built_pipeline.h"
#include "verifier/statements/statement_evaluator.h"

#include <nlohmann/json.hpp>

namespace boundsmith::fuzz {
namespace {

uint64_t bits_in(const nlohmann::json &number, Halide::Type type) {
    const std::string text = number;
    const Num value = type.is_float() ? Num(std::stod(text)) : Num(Wide::parse(text).value_or(0));
    return from_halide(type).is_opaque() ? 0 : to_bits(from_halide(type), value);
}

void write_contents(const nlohmann::json &witness, const std::string &name, const halide_buffer_t &buffer) {
    for (const nlohmann::json &content : witness["contents"]) {
        std::vector<int> site;
        bool is_inside =
            content["input"] == name && std::cmp_equal(content["site"].size(), buffer.dimensions);
        for (size_t i = 0; is_inside && i < content["site"].size(); i++) {
            site.push_back(static_cast<int>(bits_in(content["site"][i], Halide::Int(32))));
            is_inside =
                site[i] >= buffer.dim[i].min && int64_t{site[i]} - buffer.dim[i].min < buffer.dim[i].extent;
        }
        if (is_inside) {
            const uint64_t bits = bits_in(content["value"], buffer.type);
            std::memcpy(buffer.address_of(site.data()), &bits, static_cast<size_t>(buffer.type.bytes()));
        }
    }
}

// The seed chooses the poison, and the side that the guard pages are on.
std::string run_once(const harness::Pipeline &compiled, const Halide::Internal::LoweredFunc &entry,
                     const nlohmann::json &witness, uint32_t seed) {
    const auto symbol = [&](const std::string &name, Halide::Type type, const char *otherwise) {
        return bits_in(witness["symbols"].value(name, otherwise), type);
    };
    const harness::Session session(seed, compiled.alignment);
    harness::last_error.clear();
    std::deque<harness::Buffer> buffers;
    std::deque<uint64_t> scalars;
    std::vector<void *> arguments;
    for (const Halide::Internal::LoweredArgument &argument : entry.args) {
        if (!argument.is_buffer()) {
            arguments.push_back(&scalars.emplace_back(symbol(argument.name, argument.type, "0")));
            continue;
        }
        harness::Region region;
        for (size_t i = 0; i < argument.dimensions; i++) {
            region.push_back(
                {static_cast<int>(symbol(field_name(argument.name, "min", i), Halide::Int(32), "0")),
                 static_cast<int>(symbol(field_name(argument.name, "extent", i), Halide::Int(32), "1"))});
        }
        harness::Buffer &buffer = buffers.emplace_back(argument.type, region);
        if (!buffer.allocate(argument.name, argument.is_output())) {
            return "";
        }
        std::memset(buffer.raw.host, 0, buffer.reshape(region));
        write_contents(witness, argument.name, buffer.raw);
        arguments.push_back(&buffer.raw);
    }
    if (!harness::Trap::call(compiled, arguments.data())) {
        return harness::memory.describe(harness::Trap::fault_address);
    }
    for (const harness::Buffer &buffer : buffers) {
        harness::memory.give_back(buffer.raw.host);
    }
    const harness::Result ending = harness::result_of_error(harness::last_error);
    return ending.verdict == harness::Verdict::stray_access
               ? "an access that the sanitizer stopped: " + ending.detail
               : harness::memory.complaint;
}

} // namespace

std::string witness_to_text(const PipelineWitness &witness, const std::string &func) {
    nlohmann::json whole{
        {"func", func}, {"symbols", nlohmann::json::object()}, {"contents", nlohmann::json::array()}};
    for (const auto &[name, value] : witness.symbols) {
        whole["symbols"][name] = value.to_string();
    }
    for (const PipelineWitness::Content &content : witness.contents) {
        std::vector<std::string> site;
        std::ranges::transform(content.site, std::back_inserter(site), &Num::to_string);
        whole["contents"].push_back(
            {{"input", content.input}, {"site", site}, {"value", content.value.to_string()}});
    }
    return whole.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::string
run_at_witness(const std::string &path, const std::string &witness, const Halide::Target &target) {
    const nlohmann::json values = nlohmann::json::parse(witness);
    Halide::Pipeline pipeline = Halide::deserialize_pipeline(path, {});
    std::vector<Halide::Internal::Function> outputs;
    std::ranges::transform(pipeline.outputs(), std::back_inserter(outputs), &Halide::Func::function);
    for (auto &[name, func] : Halide::Internal::build_environment(outputs)) {
        if (name == values["func"].get<std::string>()) {
            func.schedule().memory_type() = Halide::MemoryType::Heap;
        }
    }
    // Guard pages are the second try, since a later pass may be at fault.
    std::string seen;
    for (const char *mode : {"bounds,every-access", "0"}) {
        set_sanitizer_mode(mode);
        const Halide::Module module =
            Halide::Pipeline(pipeline.outputs(), pipeline.requirements())
                .compile_to_module(
                    pipeline.infer_arguments(), "witness", target.with_feature(Halide::Target::JIT),
                    Halide::LinkageType::ExternalPlusArgv);
        for (const Halide::Buffer<> &embedded : module.buffers()) {
            write_contents(values, embedded.name(), *embedded.raw_buffer());
        }
        const Batch batch({module}, true);
        for (uint32_t seed = 0; seed < 4 && seen.empty(); seed++) {
            seen = run_once(batch.pipeline(0), module.get_function_by_name("witness"), values, seed);
        }
        if (!seen.empty()) {
            break;
        }
    }
    return seen;
}

} // namespace boundsmith::fuzz
