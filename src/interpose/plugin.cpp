#include "src/interpose/plugin.h"

#include "rules/core/observer.h"
#include "src/ir/halide_version.h"

void boundsmith_observe(boundsmith::Observer *watcher) {
    boundsmith::observer = watcher;
}

bool boundsmith_fits_halide() {
    return boundsmith::has_our_intrinsics();
}
