// The scan command: finds a tree's atomics, checks them, and keeps a baseline of them.
#pragma once

#include "cli/invocation.h"
#include "model/report.h"
#include "pipeline/options.h"

namespace atomcheck::cli {

Report scan_and_check(const Invocation& invocation, const pipeline::Options& options);

}  // namespace atomcheck::cli
