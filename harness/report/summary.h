// What every printer says of a report as a whole.
#pragma once

#include <string>
#include <vector>

#include "model/report.h"

namespace atomcheck::report {

// "sm_61 on simulator".
std::string place_of(const Result& result);

// "3 pass, 1 fail (--seed 7)".
std::string tally_of(const Report& report);

// Over all results. Edges, combinations and kept cases add up too, since the code differs.
Coverage total_coverage(const Report& report);

// All of it but the classes, in a sentence or two.
std::vector<std::string> coverage_sentences(const Coverage& total);

}  // namespace atomcheck::report
