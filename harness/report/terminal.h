// A report as text for a terminal or a log, at most 100 columns wide but for commands and paths.
#pragma once

#include <string>

#include "report/style.h"

namespace atomcheck::report {

std::string terminal_text(const Report& report, const Style& style);

// One result's part of that.
std::string result_text(const Result& result, const Style& style);

}  // namespace atomcheck::report
