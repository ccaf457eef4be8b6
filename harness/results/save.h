// Writes a report's counterexamples to case files.
#pragma once

#include <filesystem>

#include "model/report.h"

namespace atomcheck::results {

// A subject's name as the start of a file's.
std::string stem_of(std::string_view name);

// Saves the findings that have no case_file, and sets it. A file that cannot be written is one of
// the report's errors. With no folder, nothing is saved.
void save_cases(Report& report, const std::filesystem::path& folder, bool caveats_too);

}  // namespace atomcheck::results
