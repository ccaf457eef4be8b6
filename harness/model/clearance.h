// What a quick check makes of a cell, or of a whole history.
#pragma once

#include <cstdint>

namespace atomcheck {

// `unknown` says nothing against it: the judge is the authority on those. Sensitive means that it
// would not be legal had any one call been lost.
enum class Clearance : std::uint8_t { unknown, legal, legal_and_sensitive };

}  // namespace atomcheck
