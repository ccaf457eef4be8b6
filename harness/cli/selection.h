// From the words of a command line to the subjects and options that they mean.
#pragma once

#include <vector>

#include "cli/invocation.h"
#include "pipeline/options.h"

namespace atomcheck::cli {

// Both throw UserError.
std::vector<Subject> subjects_of(const Invocation& invocation);
pipeline::Options options_of(const Invocation& invocation);

// Heeds --only and --subject.
void keep_selected(std::vector<Subject>& subjects, const Invocation& invocation);

// Those after --, and PyTorch's, with absolute paths.
std::vector<std::string> resolved_flags_of(const Invocation& invocation);

}  // namespace atomcheck::cli
