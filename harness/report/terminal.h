// A report as text for a terminal or a log, at most 100 columns wide but for commands and paths.
#pragma once

#include <string>
#include <vector>

#include "model/report.h"

namespace atomcheck::report {

struct Style {
  bool colour = false;
  std::vector<std::string> replay_command{"atomcheck", "replay"};  // the case file goes after it
};

std::string terminal_text(const Report& report, const Style& style);

}  // namespace atomcheck::report
