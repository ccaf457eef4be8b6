// Finds the files that a subject names, and the targets among its flags.
#pragma once

#include <filesystem>

#include "codec/subject_spec.h"

namespace atomcheck::codec {

// Sets the subject's header, includes, flags and archs. Throws UserError.
void resolve_sources(const SubjectSpec& spec, const std::filesystem::path& base, Subject& subject);

}  // namespace atomcheck::codec
