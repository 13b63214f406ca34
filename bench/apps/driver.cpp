// Runs two builds of one ahead-of-time pipeline on the same inputs, and prints what each did as JSON.
// Each is a shared library whose pipeline is called `app`. Sizes and scalars come from its estimates.
#include <HalideBuffer.h>
#include <HalideRuntime.h>
#include <dlfcn.h>
#include <nlohmann/json.hpp>

#include <chrono>
#include <iostream>
#include <random>
#include <span>

namespace {

using Buffer = Halide::Runtime::Buffer<>;
using Argument = halide_filter_argument_t;

// For a pipeline with no estimates.
constexpr std::array default_extents{1024, 768, 3};
constexpr float default_scalar = 0.5F;

constexpr int tile = 32;

uint64_t bytes_allocated = 0;

void *counting_malloc(void * /*context*/, size_t size) {
    constexpr size_t alignment = 128;
    bytes_allocated += size;
    return std::aligned_alloc(alignment, (size / alignment + 2) * alignment);
}

void plain_free(void * /*context*/, void *memory) {
    std::free(memory);
}

Buffer estimated(const Argument &argument) {
    std::vector<int> extents;
    for (size_t d = 0; std::cmp_less(d, argument.dimensions); d++) {
        const int64_t *extent =
            argument.buffer_estimates == nullptr ? nullptr : argument.buffer_estimates[2 * d + 1];
        extents.push_back(extent == nullptr ? default_extents.at(d) : static_cast<int>(*extent));
        // camera_pipe makes whole tiles only.
        extents.back() -= extents.back() > tile ? extents.back() % tile : 0;
    }
    return {argument.type, extents};
}

void fill(Buffer &buffer) {
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    if (buffer.type() == halide_type_of<float>()) {
        buffer.as<float>().for_each_value([&](float &value) {
            value = std::generate_canonical<float, 24>(random);
        });
    } else {
        std::generate_n(static_cast<uint8_t *>(buffer.data()), buffer.size_in_bytes(), [&] {
            return static_cast<uint8_t>(random());
        });
    }
}

class App {
public:
    explicit App(const char *path) : library_(dlopen(path, RTLD_NOW)) {
        const halide_filter_metadata_t *metadata =
            function<const halide_filter_metadata_t *()>("app_metadata")();
        arguments_ = {metadata->arguments, static_cast<size_t>(metadata->num_arguments)};
        function<decltype(halide_set_custom_malloc)>("halide_set_custom_malloc")(counting_malloc);
        function<decltype(halide_set_custom_free)>("halide_set_custom_free")(plain_free);
        function<decltype(halide_set_num_threads)>("halide_set_num_threads")(1);
    }

    std::span<const Argument> arguments() const { return arguments_; }

    void call(std::vector<Buffer> &buffers) const {
        std::vector<const void *> values;
        for (size_t i = 0; i < arguments_.size(); i++) {
            const void *scalar =
                arguments_[i].scalar_estimate != nullptr
                    ? static_cast<const void *>(arguments_[i].scalar_estimate)
                    : &default_scalar;
            values.push_back(
                arguments_[i].kind == halide_argument_kind_input_scalar ? scalar : buffers[i].raw_buffer());
        }
        if (function<int(const void **)>("app_argv")(values.data()) != 0) {
            throw std::runtime_error("the pipeline failed");
        }
    }

private:
    template <class Signature>
    Signature *function(const char *name) const {
        void *address = library_ == nullptr ? nullptr : dlsym(library_, name);
        if (address == nullptr) {
            throw std::runtime_error(std::string("cannot load ") + name);
        }
        return reinterpret_cast<Signature *>(address);
    }

    void *library_;
    std::span<const Argument> arguments_;
};

// One input at a time, since the others' sizes may bear on it.
nlohmann::json regions_asked_for(const App &app, const std::vector<Buffer> &buffers) {
    nlohmann::json regions;
    for (size_t i = 0; i < buffers.size(); i++) {
        if (app.arguments()[i].kind != halide_argument_kind_input_buffer) {
            continue;
        }
        std::vector<Buffer> query = buffers;
        query[i] = Buffer(buffers[i].type(), nullptr, buffers[i].dimensions(), buffers[i].raw_buffer()->dim);
        app.call(query);
        for (int d = 0; d < query[i].dimensions(); d++) {
            regions[app.arguments()[i].name].push_back({query[i].dim(d).min(), query[i].dim(d).max()});
        }
    }
    return regions;
}

// At its estimated size, and as much larger as either build asks.
void grow(Buffer &input, const std::array<nlohmann::json, 2> &regions) {
    std::vector<int> mins;
    std::vector<int> extents;
    for (size_t d = 0; std::cmp_less(d, input.dimensions()); d++) {
        const auto dimension = input.dim(static_cast<int>(d));
        mins.push_back(std::min({dimension.min(), regions[0][d][0].get<int>(), regions[1][d][0].get<int>()}));
        extents.push_back(
            std::max({dimension.max(), regions[0][d][1].get<int>(), regions[1][d][1].get<int>()}) + 1 -
            mins.back());
    }
    input = Buffer(input.type(), extents);
    input.set_min(mins);
    fill(input);
}

nlohmann::json compare(const std::array<App, 2> &apps, double seconds) {
    const std::span<const Argument> arguments = apps[0].arguments();
    std::vector<Buffer> buffers;
    for (const Argument &argument : arguments) {
        buffers.push_back(
            argument.kind == halide_argument_kind_input_scalar ? Buffer() : estimated(argument));
    }
    nlohmann::json report = {
        {{"inputs", regions_asked_for(apps[0], buffers)}}, {{"inputs", regions_asked_for(apps[1], buffers)}}};
    for (size_t i = 0; i < buffers.size(); i++) {
        if (arguments[i].kind == halide_argument_kind_input_buffer) {
            grow(buffers[i],
                 {report[0]["inputs"][arguments[i].name], report[1]["inputs"][arguments[i].name]});
        }
    }
    using Clock = std::chrono::steady_clock;
    const auto deadline = Clock::now() + std::chrono::duration<double>(seconds);
    // In turns, so that both meet the same noise.
    for (size_t turn = 0; turn < 6 || turn % 2 != 0 || Clock::now() < deadline; turn++) {
        const Buffer &output = buffers.back();
        std::memset(output.data(), static_cast<int>(turn), output.size_in_bytes());
        bytes_allocated = 0;
        const auto start = Clock::now();
        apps.at(turn % 2).call(buffers);
        const double taken = std::chrono::duration<double>(Clock::now() - start).count();
        nlohmann::json &own = report[turn % 2];
        own["seconds"] = std::min(taken, own.value("seconds", taken));
        own["heap_bytes"] = bytes_allocated;
        own["output"] =
            std::hash<std::string_view>()({static_cast<const char *>(output.data()), output.size_in_bytes()});
    }
    return report;
}

} // namespace

int main(int argc, char **argv) {
    try {
        if (argc != 4) {
            throw std::runtime_error("usage: bench_app_driver FIRST.so SECOND.so SECONDS");
        }
        std::cout << compare({App(argv[1]), App(argv[2])}, std::stod(argv[3])) << '\n';
        return 0;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
