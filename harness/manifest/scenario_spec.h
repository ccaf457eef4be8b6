// The part of a spec that describes a scenario, or names a set-up function.
#pragma once

#include "manifest/subject_spec.h"

namespace atomcheck::manifest {

// Makes the subject the spec's scenario. Throws UserError if the spec also describes a call.
void resolve_scenario(const SubjectSpec& spec, Subject& subject);

// Throws UserError if a spec with no scenario has an option that only a scenario takes.
void refuse_scenario_options(const SubjectSpec& spec);

// Throws UserError unless `name` is empty or could name a function. The option is for the message.
std::string function_name(std::string_view option, std::string_view name);

}  // namespace atomcheck::manifest
