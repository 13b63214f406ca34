// A kernel cannot fail an assertion. It writes its first fault to a device buffer, which the host reads after
// the launch.
#pragma once

#include "src/sanitizer/checks.h"

namespace boundsmith::sanitizer {

// Not every device has atomics, so threads that fail at once may all write. Each picks a slot by a checksum
// of its numbers, and the host prefers a slot whose checksum is right.
class KernelRecord {
public:
    // For the name that a check in a kernel stores to.
    static std::optional<KernelRecord> named(const std::string &name);
    // Halide's profiler needs every allocation to be named after a Func.
    KernelRecord(const std::string &func, size_t most_numbers);

    const std::string &name() const { return name_; }
    Stmt write(const Check &check) const;
    // Allocates it for a launch, and then reports whichever of these checks failed.
    Stmt around(const Stmt &launch, const std::set<size_t> &numbers, Checks &checks) const;

private:
    KernelRecord(std::string name, int width) : name_(std::move(name)), width_(width) {}

    Stmt read_back(const std::set<size_t> &numbers, Checks &checks) const;

    std::string name_;
    // Of a slot, which ends with the number of its check and the checksum.
    int width_;
};

// It takes the flattened statement, before Halide adds the copies between host and device.
Stmt with_kernel_records(const Stmt &stmt, const std::string &func, Checks &checks);

} // namespace boundsmith::sanitizer
