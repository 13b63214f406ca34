// Names the devices of a GPU API, so that a result can say what it ran on. It needs only dlopen.
#ifndef BOUNDSMITH_DEVICES_H
#define BOUNDSMITH_DEVICES_H

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <string>

namespace harness {

class Driver {
public:
    explicit Driver(const char *library) : library_(dlopen(library, RTLD_NOW)) {}

    // Whether it returns zero, which is success in all three APIs.
    template <class... Arguments>
    bool call(const char *name, Arguments... arguments) const {
        void *function = library_ == nullptr ? nullptr : dlsym(library_, name);
        return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
    }

private:
    void *library_;
};

// Empty if there are none.
inline std::string devices_of(const std::string &api) {
    constexpr uint32_t most = 16;
    std::string all;
    const auto add = [&](const char *name, bool is_cpu) {
        all += (all.empty() ? "" : "; ") + std::string(name) + (is_cpu ? " (a CPU device)" : " (a GPU)");
    };
    std::array<char, 256> name{};
    std::array<void *, most> devices{};
    uint32_t count = 0;
    if (api == "cuda") {
        const Driver cuda("libcuda.so.1");
        for (int i = 0; cuda.call("cuInit", 0U) && cuda.call("cuDeviceGetName", name.data(), 255, i); i++) {
            add(name.data(), false);
        }
    } else if (api == "opencl") {
        constexpr uint64_t any_kind = 0xFFFFFFFF;
        constexpr uint64_t cpu = 2;
        constexpr uint32_t ask_kind = 0x1000;
        constexpr uint32_t ask_name = 0x102B;
        const Driver opencl("libOpenCL.so.1");
        std::array<void *, most> platforms{};
        opencl.call("clGetPlatformIDs", most, platforms.data(), &count);
        for (void *platform : platforms) {
            const bool has_any =
                platform != nullptr &&
                opencl.call("clGetDeviceIDs", platform, any_kind, most, devices.data(), &count);
            for (uint32_t i = 0; has_any && i < count && i < most; i++) {
                uint64_t kind = 0;
                opencl.call("clGetDeviceInfo", devices.at(i), ask_kind, sizeof kind, &kind, nullptr);
                opencl.call(
                    "clGetDeviceInfo", devices.at(i), ask_name, name.size() - 1, name.data(), nullptr);
                add(name.data(), (kind & cpu) != 0);
            }
        }
    } else if (api == "vulkan") {
        // VkInstanceCreateInfo with nothing asked for, and the start of VkPhysicalDeviceProperties.
        const std::array<uint64_t, 8> request{1};
        constexpr uint32_t cpu = 4;
        struct alignas(8) {
            std::array<uint32_t, 4> versions_and_ids;
            uint32_t kind;
            std::array<char, 1024> name_and_the_rest;
        } about{};
        const Driver vulkan("libvulkan.so.1");
        void *instance = nullptr;
        count = most;
        const bool has_any =
            vulkan.call("vkCreateInstance", request.data(), nullptr, &instance) &&
            vulkan.call("vkEnumeratePhysicalDevices", instance, &count, devices.data());
        for (uint32_t i = 0; has_any && i < count; i++) {
            vulkan.call("vkGetPhysicalDeviceProperties", devices.at(i), &about);
            add(about.name_and_the_rest.data(), about.kind == cpu);
        }
    }
    return all;
}

} // namespace harness

#endif
