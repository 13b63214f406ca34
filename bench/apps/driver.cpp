// Runs two builds of one ahead-of-time pipeline on the same inputs, and prints what each did as JSON.
// Each is a shared library whose pipeline is called `app`. workloads.py describes the last argument.
#include <HalideBuffer.h>
#include <HalideRuntime.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <malloc.h>
#include <nlohmann/json.hpp>

#include <ctime>
#include <iostream>
#include <random>
#include <span>

namespace {

using Buffer = Halide::Runtime::Buffer<>;
using Argument = halide_filter_argument_t;
using Shape = std::vector<halide_dimension_t>;
using nlohmann::json;

uint64_t bytes_allocated = 0;
uint64_t bytes_held = 0;
uint64_t most_bytes_held = 0;

void *counting_malloc(void * /*context*/, size_t size) {
    constexpr size_t alignment = 128;
    void *memory = std::aligned_alloc(alignment, (size / alignment + 2) * alignment);
    bytes_allocated += size;
    bytes_held += malloc_usable_size(memory);
    most_bytes_held = std::max(most_bytes_held, bytes_held);
    return memory;
}

void counting_free(void * /*context*/, void *memory) {
    bytes_held -= malloc_usable_size(memory);
    std::free(memory);
}

// Unlike the wall clock, it stands still while another process has the core.
double thread_seconds() {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

template <class Number>
void put(void *place, double value) {
    const auto number = static_cast<Number>(value);
    std::memcpy(place, &number, sizeof number);
}

void store(void *place, halide_type_t type, double value) {
    if (type == halide_type_of<float>()) {
        put<float>(place, value);
    } else if (type == halide_type_of<double>()) {
        put<double>(place, value);
    } else {
        // The low bytes come first.
        const auto number = static_cast<int64_t>(value);
        std::memcpy(place, &number, static_cast<size_t>(type.bytes()));
    }
}

// One argument, with what the workload says of it.
struct Slot {
    Argument argument;
    json given;
    Buffer buffer;
    halide_scalar_value_t scalar;

    Slot(const Argument &described, const json &workload) : argument(described), given(json::object()) {
        for (const json &entry : workload) {
            if (entry[1].is_number() == is_scalar() &&
                fnmatch(entry[0].get<std::string>().c_str(), argument.name, 0) == 0) {
                given = entry[1];
                break;
            }
        }
        if (!is_scalar()) {
            buffer = Buffer(argument.type, nullptr, first_extents());
        } else if (given.is_number()) {
            store(&scalar, argument.type, given.get<double>());
        } else if (argument.scalar_estimate != nullptr) {
            std::memcpy(&scalar.u, argument.scalar_estimate, static_cast<size_t>(argument.type.bytes()));
        } else if (argument.type.code != halide_type_handle) {
            store(&scalar, argument.type, argument.type.code == halide_type_float ? 0.5 : 1);
        }
    }

    bool is_scalar() const { return argument.kind == halide_argument_kind_input_scalar; }
    bool is_input() const { return argument.kind == halide_argument_kind_input_buffer; }
    bool is_output() const { return argument.kind == halide_argument_kind_output_buffer; }

    std::vector<int> first_extents() const {
        constexpr std::array defaults{1024, 768, 3};
        constexpr int large = 1024;
        constexpr int tile = 32;
        std::vector<int> extents = given.value("extents", std::vector<int>());
        for (size_t d = extents.size(); std::cmp_less(d, argument.dimensions); d++) {
            const int64_t *estimate =
                argument.buffer_estimates == nullptr ? nullptr : argument.buffer_estimates[2 * d + 1];
            int extent = d < defaults.size() ? defaults.at(d) : 1;
            if (estimate != nullptr) {
                extent = static_cast<int>(*estimate);
                // Many short runs compare better than a few long ones. camera_pipe makes whole tiles only.
                extent = extent > large ? extent / 2 / tile * tile : extent;
            }
            extents.push_back(extent);
        }
        extents.resize(static_cast<size_t>(argument.dimensions));
        return extents;
    }

    void reshape(Shape shape) {
        // A query's rows overlap if the pixels are interleaved.
        if (shape.size() > 1 && shape[0].stride > 1) {
            shape[1].stride = std::max(shape[1].stride, shape[0].stride * shape[0].extent);
        }
        buffer = Buffer(argument.type, nullptr, static_cast<int>(shape.size()), shape.data());
    }

    void fill() const {
        std::minstd_rand random(static_cast<uint32_t>(std::hash<std::string_view>()(argument.name)));
        const auto values = given.value("values", std::vector<double>());
        const double range = argument.type.code == halide_type_float ? given.value("scale", 1.0) : 0x1p31;
        const auto size = static_cast<size_t>(argument.type.bytes());
        auto *bytes = static_cast<char *>(buffer.data());
        for (size_t i = 0, count = buffer.size_in_bytes() / size; i < count; i++) {
            store(
                bytes + i * size, argument.type,
                values.empty() ? static_cast<double>(random()) * 0x1p-31 * range : values[i % values.size()]);
        }
    }
};

using Slots = std::vector<Slot>;

std::vector<void *> addresses(Slots &slots) {
    std::vector<void *> values;
    for (Slot &slot : slots) {
        values.push_back(slot.is_scalar() ? static_cast<void *>(&slot.scalar) : slot.buffer.raw_buffer());
    }
    return values;
}

class App {
public:
    explicit App(const char *path)
        : library_(dlopen(path, RTLD_NOW)), entry_(function<int(void **)>("app_argv")) {
        function<decltype(halide_set_custom_malloc)>("halide_set_custom_malloc")(counting_malloc);
        function<decltype(halide_set_custom_free)>("halide_set_custom_free")(counting_free);
        function<decltype(halide_set_custom_trace)>("halide_set_custom_trace")(
            [](void * /*context*/, const halide_trace_event_t * /*event*/) { return 0; });
        function<decltype(halide_set_num_threads)>("halide_set_num_threads")(1);
        function<decltype(halide_set_error_handler)>("halide_set_error_handler")(
            [](void * /*context*/, const char *message) { std::cerr << "error: " << message << '\n'; });
    }

    const halide_filter_metadata_t &metadata() const {
        return *function<const halide_filter_metadata_t *()>("app_metadata")();
    }

    std::span<const Argument> arguments() const {
        return {metadata().arguments, static_cast<size_t>(metadata().num_arguments)};
    }

    // The seconds that one call takes.
    double call(Slots &slots, int times = 1) const {
        std::vector<void *> values = addresses(slots);
        const double start = thread_seconds();
        for (int i = 0; i < times; i++) {
            if (entry_(values.data()) != 0) {
                throw std::runtime_error("the pipeline failed");
            }
        }
        return (thread_seconds() - start) / times;
    }

    // A bounds query, as none of the buffers has memory yet.
    Slots ask(Slots slots) const {
        if (std::strstr(metadata().target, "no_bounds_query") == nullptr) {
            call(slots);
        }
        return slots;
    }

private:
    template <class Signature>
    Signature *function(const char *name) const {
        void *address = library_ == nullptr ? nullptr : dlsym(library_, name);
        if (address == nullptr) {
            const std::string reason = dlerror();
            throw std::runtime_error(reason.substr(reason.find(": ") + 2));
        }
        return reinterpret_cast<Signature *>(address);
    }

    void *library_;
    int (*entry_)(void **);
};

using Apps = std::array<App, 2>;

Shape shape_of(const Slot &slot) {
    const halide_buffer_t *raw = slot.buffer.raw_buffer();
    return {raw->dim, raw->dim + raw->dimensions};
}

// The first's layout if that holds both, and else a planar one.
Shape hull(Shape first, const Shape &second) {
    bool has_grown = false;
    for (size_t d = 0; d < first.size(); d++) {
        const int min = std::min(first[d].min, second[d].min);
        const int extent = std::max(first[d].min + first[d].extent, second[d].min + second[d].extent) - min;
        const int stride = has_grown ? first[d - 1].stride * first[d - 1].extent : first[d].stride;
        has_grown = has_grown || extent > first[d].extent;
        first[d] = {min, extent, stride};
    }
    return first;
}

// Gives the outputs the shapes that stock wants, and then the inputs all that either build asks for.
void settle_shapes(const Apps &apps, Slots &slots, json &builds) {
    const Slots wanted = apps[0].ask(slots);
    for (size_t i = 0; i < slots.size(); i++) {
        if (slots[i].is_output()) {
            slots[i].reshape(shape_of(wanted[i]));
        }
    }
    const std::array asked{apps[0].ask(slots), apps[1].ask(slots)};
    for (size_t i = 0; i < slots.size(); i++) {
        if (!slots[i].is_input()) {
            continue;
        }
        slots[i].reshape(hull(shape_of(asked[0][i]), shape_of(asked[1][i])));
        for (size_t side = 0; side < 2; side++) {
            for (const halide_dimension_t &dimension : shape_of(asked.at(side)[i])) {
                builds[side]["inputs"][slots[i].argument.name].push_back(
                    {dimension.min, dimension.min + dimension.extent - 1});
            }
        }
    }
}

void run_once(const App &app, Slots &slots, json &build) {
    // Some pipelines update their output.
    for (const Slot &slot : slots) {
        if (slot.is_output()) {
            slot.fill();
        }
    }
    bytes_allocated = most_bytes_held = 0;
    build["seconds"] = app.call(slots);
    build["heap_bytes"] = bytes_allocated;
    for (const Slot &slot : slots) {
        most_bytes_held += slot.is_scalar() ? 0 : slot.buffer.size_in_bytes();
        build["peak_bytes"] = most_bytes_held;
        if (slot.is_output()) {
            build["outputs"].push_back(std::hash<std::string_view>()(
                {static_cast<const char *>(slot.buffer.data()), slot.buffer.size_in_bytes()}));
        }
    }
}

// The median over pairs of neighbouring runs, which meet the same noise. Each build goes first in turn.
double time_ratio(const Apps &apps, Slots &slots, double seconds, json &builds) {
    constexpr double shortest_sample = 1e-3;
    const double cold = builds[0]["seconds"];
    const double warm = cold < shortest_sample ? apps[0].call(slots, 10) : cold;
    const int times = 1 + static_cast<int>(shortest_sample / std::max(warm, 1e-8));
    std::vector<double> ratios;
    for (const double deadline = thread_seconds() + seconds;
         thread_seconds() < deadline || ratios.empty() || (ratios.size() < 5 && cold < seconds);) {
        std::array<double, 2> taken{};
        for (const size_t side : {ratios.size() % 2, 1 - ratios.size() % 2}) {
            taken.at(side) = apps.at(side).call(slots, times);
            builds[side]["seconds"] = std::min(taken.at(side), builds[side]["seconds"].get<double>());
        }
        ratios.push_back(taken[1] / taken[0]);
    }
    std::ranges::sort(ratios);
    return std::sqrt(ratios[(ratios.size() - 1) / 2] * ratios[ratios.size() / 2]);
}

json compare(const Apps &apps, double seconds, const json &workload) {
    Slots slots;
    slots.reserve(apps[0].arguments().size());
    for (const Argument &argument : apps[0].arguments()) {
        slots.emplace_back(argument, workload);
    }
    json report;
    json &builds = report["builds"];
    builds[0]["inputs"] = builds[1]["inputs"] = json::object();
    settle_shapes(apps, slots, builds);
    for (Slot &slot : slots) {
        if (!slot.is_scalar()) {
            slot.buffer.allocate();
        }
        if (slot.is_input()) {
            slot.fill();
        }
    }
    run_once(apps[0], slots, builds[0]);
    run_once(apps[1], slots, builds[1]);
    if (seconds > 0) {
        report["ratio"] = time_ratio(apps, slots, seconds, builds);
    }
    return report;
}

} // namespace

int main(int argc, char **argv) {
    // Freed memory stays mapped, so that page faults are not what is timed.
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
    try {
        if (argc != 5) {
            throw std::runtime_error("usage: bench_app_driver FIRST.so SECOND.so SECONDS WORKLOAD");
        }
        std::cout << compare({App(argv[1]), App(argv[2])}, std::stod(argv[3]), json::parse(argv[4])) << '\n';
        return 0;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return 2;
    }
}
