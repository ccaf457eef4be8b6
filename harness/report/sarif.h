// A report as SARIF 2.1.0, from which a code host shows each finding on its line.
#pragma once

#include <string>

#include "report/style.h"

namespace atomcheck::report {

// Files under the report's directory are named from there. A finding that several targets or
// engines share is one result.
std::string sarif_log(const Report& report, const Style& style);

}  // namespace atomcheck::report
