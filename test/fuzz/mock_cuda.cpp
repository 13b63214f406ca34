// Stands in for CUDA's driver, and runs no kernel. It adds each launch to the file MOCK_CUDA_LOG, as its
// process, threads and shared bytes. With MOCK_CUDA_FAULTS, a launch poisons the
// context as a stray access would.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>

namespace {

constexpr int illegal_address = 700;
int status = 0;

int handle(void **made) {
    *made = &status;
    return 0;
}

int number(int *given, int value) {
    *given = value;
    return 0;
}

int copy(void *to, const void *from, size_t bytes) {
    std::memcpy(to, from, bytes);
    return status;
}

} // namespace

// Arguments that are not named here are ignored.
// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage)
extern "C" {

#define SUCCEEDS(name)                                                                                       \
    int name() {                                                                                             \
        return 0;                                                                                            \
    }
#define COPIES(name)                                                                                         \
    int name(void *to, const void *from, size_t bytes) {                                                     \
        return copy(to, from, bytes);                                                                        \
    }
#define GIVES_A_HANDLE(name)                                                                                 \
    int name(void **made) {                                                                                  \
        return handle(made);                                                                                 \
    }

// clang-format off
SUCCEEDS(cuInit) SUCCEEDS(cuDeviceTotalMem_v2) SUCCEEDS(cuCtxDestroy_v2) SUCCEEDS(cuProfilerStop)
SUCCEEDS(cuModuleUnload) SUCCEEDS(cuMemcpy3D_v2) SUCCEEDS(cuCtxPushCurrent_v2) SUCCEEDS(cuPointerGetAttribute)
COPIES(cuMemcpyHtoD_v2) COPIES(cuMemcpyDtoH_v2) COPIES(cuMemcpyDtoD_v2)
COPIES(cuMemcpyHtoDAsync_v2) COPIES(cuMemcpyDtoHAsync_v2) COPIES(cuMemcpyDtoDAsync_v2)
GIVES_A_HANDLE(cuCtxCreate_v2) GIVES_A_HANDLE(cuCtxPopCurrent_v2) GIVES_A_HANDLE(cuModuleLoadData)
GIVES_A_HANDLE(cuModuleLoadDataEx) GIVES_A_HANDLE(cuModuleGetFunction)

int cuDeviceGetCount(int *count) { return number(count, 1); }
int cuDeviceGet(int *device) { return number(device, 0); }
int cuCtxGetDevice(int *device) { return number(device, 0); }
int cuDeviceGetAttribute(int *value) { return number(value, 8); }
int cuCtxGetApiVersion(void * /*context*/, int *version) { return number(version, 3020); }
int cuCtxSynchronize() { return status; }
// clang-format on

int cuDeviceGetName(char *name, int room, int device) {
    std::snprintf(name, static_cast<size_t>(room), "a stand-in");
    return device;
}

int cuMemAlloc_v2(void **memory, size_t bytes) {
    *memory = std::calloc(bytes, 1);
    return status;
}

int cuMemFree_v2(void *memory) {
    std::free(memory);
    return 0;
}

int cuLaunchKernel(void * /*kernel*/, unsigned /*blocks_x*/, unsigned /*blocks_y*/, unsigned /*blocks_z*/,
                   unsigned threads_x, unsigned threads_y, unsigned threads_z, unsigned shared_bytes) {
    if (const char *log = std::getenv("MOCK_CUDA_LOG")) {
        std::ofstream(log, std::ios::app)
            << getpid() << ' ' << threads_x * threads_y * threads_z << ' ' << shared_bytes << '\n';
    }
    status = std::getenv("MOCK_CUDA_FAULTS") != nullptr ? illegal_address : 0;
    return 0;
}
}
// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)
