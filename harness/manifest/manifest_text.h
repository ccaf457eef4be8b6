// Writes subjects as the lines of a manifest.
#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "model/subject.h"

namespace atomcheck::manifest {

// A key, and its value as TOML.
using Entry = std::pair<std::string, std::string>;

// The keys that say where the subject is and how it is compiled. Paths near `folder`, which holds
// the manifest, are given from there.
std::vector<Entry> source_entries(const Subject& subject, const std::filesystem::path& folder);

// The keys for its name, its call and the claims that a scan can infer, less those that are usual.
std::vector<Entry> call_entries(const Subject& subject);

// For a subject that has an expectation.
Entry expect_entry(const Subject& subject);

Entry kinds_entry(std::string key, KindSet kinds);

// "key = value", with no line end.
std::string line_of(const Entry& entry);

}  // namespace atomcheck::manifest
