// Decides a cell under one set of rules, by the cheapest method that settles it.
#pragma once

#include "judge/answer.h"
#include "judge/rules.h"

namespace atomcheck::judge {

Answer linearize(const Rules& rules);

// For a cell with one call: whether it returned what it should have, whatever it stored.
Answer check_lone_return(const Rules& rules);

// For each call, whether it may have left the cell at the value that it returned.
std::vector<bool> possible_reads(const Rules& rules);

}  // namespace atomcheck::judge
