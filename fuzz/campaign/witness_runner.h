#pragma once

#include "verifier/check/pipeline_check.h"

namespace boundsmith::fuzz {

// Runs the witnesses of `check --pipeline` in a worker. The user's command must have ended, since this
// changes the environment.
WitnessRunner witness_runner(bool stock);

} // namespace boundsmith::fuzz
