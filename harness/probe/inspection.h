// What can be said of a probe from its kernels alone.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "probe/included_files.h"
#include "probe/probe.h"

namespace atomcheck::probe {

// The same for PTX that differs only in its generated names and its source lines.
std::string canonical_code(std::string_view ptx);

// One for each kernel.
std::vector<ir::Program> programs_of(const Probe& probe);

// Sets the probe's semantics, hash and tested instructions; or its error, if the subject claims a
// result that a void call cannot have, or has a reference that is no pure function.
void describe_probe(Probe& probe, std::span<const ir::Program> programs, const Subject& subject);

// The probe of a subject that differs from this one's only in its claims, and in having fewer
// spaces.
Probe adapted_to(const Subject& subject, Probe probe);

// Whether the call in `unused` lacks a write or a fence that the call in `used` has.
bool loses_effects(const ir::Program& used, const ir::Program& unused);

// A warning if the call has no atomic instruction from the header, or if a scenario has no assert.
std::string doubt_about_code(const Probe& probe, std::span<const ir::Program> programs,
                             const Subject& subject, const IncludedFiles& files);

}  // namespace atomcheck::probe
