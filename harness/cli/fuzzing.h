// The fuzz command: its time, its shard, and the signals that end it early.
#pragma once

#include <span>

#include "cli/invocation.h"
#include "cli/progress_display.h"
#include "engine/options.h"
#include "model/report.h"

namespace atomcheck::cli {

// Throws UserError. From here on, SIGINT and SIGTERM only ask the run to end.
Report run_fuzzer(std::span<const Subject> subjects, const engine::Options& options,
                  const Invocation& invocation, ProgressDisplay& progress);

}  // namespace atomcheck::cli
