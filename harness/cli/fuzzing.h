// The fuzz command: its time, its shard, and the signals that end it early.
#pragma once

#include <span>

#include "cli/invocation.h"
#include "cli/progress_display.h"
#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::cli {

// Throws UserError. From here on, SIGINT and SIGTERM only ask the run to end.
Report run_fuzzer(std::span<const Subject> subjects, const pipeline::Options& options,
                  const Invocation& invocation, ProgressDisplay& progress);

}  // namespace atomcheck::cli
