// A report as JUnit XML, with a test case for each result.
#pragma once

#include <string>

#include "report/style.h"

namespace atomcheck::report {

// What is inconclusive is an <error>, never <skipped>, which CI servers show as green.
std::string junit_xml(const Report& report, const Style& style);

}  // namespace atomcheck::report
