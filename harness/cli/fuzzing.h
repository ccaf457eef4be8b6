// The fuzz command: its time, its shard, and the signals that end it early.
#pragma once

#include <span>

#include "campaign/options.h"
#include "cli/invocation.h"
#include "cli/progress_display.h"
#include "model/report.h"

namespace atomcheck::cli {

// Throws UserError. From here on, SIGINT and SIGTERM only ask the run to end.
Report run_fuzzer(std::span<const Subject> subjects, const campaign::Options& options,
                  const Invocation& invocation, ProgressDisplay& progress);

}  // namespace atomcheck::cli
