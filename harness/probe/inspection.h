// What can be said of a probe from its kernels alone.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/included_files.h"
#include "probe/probe.h"

namespace atomcheck::probe {

// One for each kernel.
std::vector<ir::Program> programs_of(const Probe& probe);

// Sets the probe's semantics, hash and tested instructions; or its error, if the subject claims a
// result that a void call cannot have.
void describe_probe(Probe& probe, std::span<const ir::Program> programs, const Subject& subject,
                    bool is_void);

// A warning if the call has no atomic instruction from the header, or if a scenario has no assert.
std::string doubt_about_code(const Probe& probe, std::span<const ir::Program> programs,
                             const Subject& subject, const IncludedFiles& files);

}  // namespace atomcheck::probe
