// The history command: judges the calls that a user recorded on one cell.
#pragma once

#include "cli/invocation.h"
#include "engine/options.h"
#include "model/report.h"

namespace atomcheck::cli {

// Throws UserError.
Report judge_history(const Invocation& invocation, const engine::Options& options);

}  // namespace atomcheck::cli
