// Small changes to a case, for fuzzing around one that reached something new.
#pragma once

#include <cstdint>

#include "generate/domain.h"
#include "model/case.h"

namespace atomcheck::generate {

// Whether a subject with this domain can be asked to run a case that was made elsewhere.
bool suits(const Domain& domain, const Case& input);

// A case near `input` that suits the domain; seldom `input` itself. A pure function.
Case mutate(const Domain& domain, const Case& input, std::uint64_t seed);

}  // namespace atomcheck::generate
