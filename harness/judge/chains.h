// The quick way through a large history. On most cells each call returned what the one before it
// stored and no value recurs, which a few passes over the cell's calls can confirm.
#pragma once

#include <vector>

#include "model/calls_by_element.h"
#include "model/clearance.h"
#include "model/history.h"

namespace atomcheck::judge {

// One for each element of the view, for a history that completed.
std::vector<Clearance> follow_chains(const Semantics& semantics, NanRule nan, const Case& input,
                                     const CallsByElement& elements, const History& history);

}  // namespace atomcheck::judge
