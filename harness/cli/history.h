// The history command: judges the calls that a user recorded on one cell.
#pragma once

#include "cli/invocation.h"
#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::cli {

// Throws UserError.
Report judge_history(const Invocation& invocation, const pipeline::Options& options);

}  // namespace atomcheck::cli
