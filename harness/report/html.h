// A report as one HTML page that loads nothing and runs no script.
#pragma once

#include <string>

#include "report/style.h"

namespace atomcheck::report {

std::string html_page(const Report& report, const Style& style);

}  // namespace atomcheck::report
