// The history command: judges the calls that a user recorded on one cell.
#pragma once

#include "campaign/options.h"
#include "cli/invocation.h"
#include "model/report.h"

namespace atomcheck::cli {

// Throws UserError.
Report judge_history(const Invocation& invocation, const campaign::Options& options);

}  // namespace atomcheck::cli
