// Writes a report's counterexamples to case files.
#pragma once

#include "campaign/options.h"
#include "model/report.h"

namespace atomcheck::campaign {

// Sets each saved finding's case_file. A file that cannot be written is one of the report's errors.
void save_cases(Report& report, const Options& options);

}  // namespace atomcheck::campaign
