// Sends a report to the terminal, and to the files that were asked for.
#pragma once

#include <string_view>

#include "cli/invocation.h"
#include "model/report.h"
#include "report/style.h"

namespace atomcheck::cli {

// Throws UserError.
void print(std::string_view text);
void print_error(std::string_view message);

report::Style style_for(const Invocation& invocation);

// Replaces the report files with ones that say that the run has not ended, so that a long run finds
// out now if it cannot write them, and a killed one leaves no earlier pass behind.
void reserve_report_files(const Invocation& invocation);

// Each output gets its turn, whatever became of the others.
Verdict publish(Report report, const Invocation& invocation);

}  // namespace atomcheck::cli
