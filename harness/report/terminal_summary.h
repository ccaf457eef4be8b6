// The last screen of a run's text: its faults, then its errors, then what is inconclusive.
#pragma once

#include "model/report.h"
#include "report/page.h"

namespace atomcheck::report {

// With one subject the results above say it all, and only the errors are left to print.
bool has_several_subjects(const Report& report);

void print_summary(Page& page, const Report& report);

}  // namespace atomcheck::report
