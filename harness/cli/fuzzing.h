// The fuzz command: its shard, its corpus and its GPUs.
#pragma once

#include <span>

#include "cli/invocation.h"
#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::cli {

// Throws UserError.
Report run_fuzzer(std::span<const Subject> subjects, pipeline::Options options,
                  const Invocation& invocation);

}  // namespace atomcheck::cli
