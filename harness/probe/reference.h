// Makes the specification of a subject out of the user's compiled reference function.
#pragma once

#include <memory>

#include "probe/probe.h"

namespace atomcheck::probe {

// Tries the function, to learn its algebra. Throws UserError unless it is pure and ends.
std::shared_ptr<const Reference> load_reference(const Probe& probe, const Subject& subject);

}  // namespace atomcheck::probe
