// Finds the files that a subject names, and the targets among its flags.
#pragma once

#include <filesystem>

#include "manifest/subject_spec.h"

namespace atomcheck::manifest {

// The words with those of each --options-file in its place. Throws UserError.
std::vector<std::string> with_options_files(const std::vector<std::string>& words,
                                            const std::filesystem::path& base);

// The `listed` targets, and those of -arch and -gencode. Throws UserError.
std::vector<Arch> targets_among(const std::vector<std::string>& flags,
                                const std::vector<std::string>& listed = {});

// The flags with absolute paths, no targets, and the words of each options file in its place.
// Throws UserError.
std::vector<std::string> resolve_flags(const std::vector<std::string>& words,
                                       const std::filesystem::path& base,
                                       Headers headers = Headers::required);

// Sets the subject's header, includes, flags and archs. Throws UserError.
void resolve_sources(const SubjectSpec& spec, const std::filesystem::path& base, Subject& subject);

}  // namespace atomcheck::manifest
