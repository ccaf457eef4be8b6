// Joins the reports of a fleet's runs into one.
#pragma once

#include <filesystem>
#include <span>

#include "model/report.h"

namespace atomcheck::results {

// Results of one subject, target and device become one, with each kind of finding once. A failure
// whose case file is on another machine is saved anew, in `case_folder`. A report that cannot be
// read is one of the errors, and the rest are still merged.
Report merge(std::span<const std::filesystem::path> files,
             const std::filesystem::path& case_folder);

}  // namespace atomcheck::results
