// Tells a GPU what to expect of an implicit case.
#pragma once

#include <optional>

#include "model/implicit_case.h"

namespace atomcheck::judge {

// Nothing if the calls return nothing, and their order or a tolerance leaves them a choice.
std::optional<PlanFinals> finals_of(const ImplicitCase& input, const Semantics& semantics);

}  // namespace atomcheck::judge
