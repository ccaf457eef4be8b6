// The part of the page that says what went wrong: a card for each failure, and for each result
// that is no pass for another reason.
#pragma once

#include <map>
#include <string>

#include "report/style.h"

namespace atomcheck::report {

struct Problems {
  std::string html;
  std::map<const Result*, std::string> anchors;  // of each result's first card
};

Problems problems_of(const Report& report, const Style& style);

}  // namespace atomcheck::report
