// The reproduce command.
#pragma once

#include "cli/invocation.h"
#include "pipeline/options.h"

namespace atomcheck::cli {

// Returns the exit code. Throws UserError.
int write_reproducer(const Invocation& invocation, const pipeline::Options& options);

}  // namespace atomcheck::cli
