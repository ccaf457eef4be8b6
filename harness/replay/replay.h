// Runs saved cases again, against today's headers.
#pragma once

#include <filesystem>
#include <span>

#include "model/report.h"
#include "pipeline/engines.h"
#include "pipeline/options.h"

namespace atomcheck::replay {

// Tries the saved schedule, and then others.
void rerun(const pipeline::KernelRun& kernel, const Counterexample& saved,
           const pipeline::Options& options);

// Each place is a case file, or a folder that is searched for them. With a root, headers are looked
// up under it. A file that cannot be read is one of the report's errors, and the rest still run.
Report replay(std::span<const std::filesystem::path> places, const std::filesystem::path& root,
              const pipeline::Options& options);

}  // namespace atomcheck::replay
