// Turns an implicit case into a launch whose slots exist only on the GPU.
#pragma once

#include "launch/image.h"
#include "model/implicit_case.h"

namespace atomcheck::launch {

// With its slots, the arena unpacks as a launch of expand(input).
Image pack(const ImplicitCase& input, const Semantics& semantics, const PlanFinals& finals);

}  // namespace atomcheck::launch
