// Manifests: many subjects in a TOML file, or in the comment at the top of a header.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "manifest/subject_spec.h"
#include "model/subject.h"

namespace atomcheck::manifest {

// Each of these throws a UserError that names the file and the line.

std::vector<Subject> read_manifest(const std::filesystem::path& file,
                                   Headers headers = Headers::required);

// Relative paths count from the folder of `file`.
std::vector<Subject> parse_manifest(std::string_view text, const std::filesystem::path& file,
                                    Headers headers = Headers::required);

// Reads the leading comment lines that start with "//:". They may hold one subject's keys with no
// table around them. The header defaults to this file, and the name to its stem.
std::vector<Subject> read_annotated_header(const std::filesystem::path& file,
                                           Headers headers = Headers::required);

}  // namespace atomcheck::manifest
