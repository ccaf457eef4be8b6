// What went wrong in a run of many subjects, each thing once: the faults by source line and cause,
// and the results with no verdict on the code by their reason.
#pragma once

#include <string>
#include <vector>

#include "model/report.h"

namespace atomcheck::report {

struct Group {
  std::string source;  // of faults: "file:line"
  std::string text;    // their cause, or else the reason
  std::vector<std::string> kinds;
  std::vector<std::string> subjects;
  std::vector<std::string> targets;
};

// The line of the user's code that a finding is about, as "file:line". It may be empty.
std::string source_of(const Result& result, const Finding& finding);

// The groups with the most subjects come first.
std::vector<Group> fault_groups(const Report& report);
std::vector<Group> reason_groups(const Report& report, Verdict verdict);

}  // namespace atomcheck::report
