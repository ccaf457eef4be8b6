// The smaller cases to try when shrinking.
#pragma once

#include <functional>

#include "generate/domain.h"
#include "model/case.h"

namespace atomcheck::generate {

// Offers valid cases that are strictly simpler than `input`, boldest first, until one is taken.
// Returns whether one was. Repeating this always comes to an end.
bool candidates(const Case& input, const Domain& domain, const std::function<bool(Case)>& take);

// The case with only the calls that `keep` accepts, in as small a launch and allocation as keeps
// its threads and cells in the same relation to each other. A collective's calls stay together if
// any of them is accepted. The argument of `keep` is an index into the case's calls.
Case with_only(const Case& input, const Domain& domain,
               const std::function<bool(std::size_t)>& keep);

// The same, in the launch and the allocation that the case has.
Case with_only_in_place(const Case& input, const Domain& domain,
                        const std::function<bool(std::size_t)>& keep);

}  // namespace atomcheck::generate
