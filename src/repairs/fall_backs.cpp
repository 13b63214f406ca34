#include "src/repairs/fall_backs.h"

#include "src/bounds/settings.h"

#include <iostream>
#include <utility>

namespace boundsmith {
namespace {

thread_local FallBacks *in_hand = nullptr;

} // namespace

FallBacks::FallBacks(std::string pipeline, Listener listener)
    : pipeline_(std::move(pipeline)), listener_(listener), outer_(std::exchange(in_hand, this)) {}

FallBacks::~FallBacks() {
    in_hand = outer_;
}

void FallBacks::note(const std::string &what, const std::string &why) {
    if (in_hand == nullptr || !in_hand->said_.insert(what).second) {
        return;
    }
    const std::string line = "in " + in_hand->pipeline_ + ", " + what + ", because " + why;
    if (in_hand->listener_ != nullptr) {
        in_hand->listener_(line.c_str());
    }
    if (settings().explain) {
        std::cerr << "boundsmith: fall-back: " + line + "\n";
    }
}

} // namespace boundsmith
