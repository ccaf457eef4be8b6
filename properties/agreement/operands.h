// Operands that lean toward the edges of their types, and toward each other.
#pragma once

#include <array>
#include <cstdint>

#include "ptx/format.h"

namespace atomcheck::agreement {

using Operands = std::array<std::uint64_t, 4>;

inline constexpr std::uint32_t rows_per_block = 64;

// The same on every machine. Bits above an operand's width are random. The recorded sample depends
// on these values, so any change here needs a new recording.
Operands operands_of_row(const std::array<ptx::Format, 4>& formats, std::uint32_t row);

}  // namespace atomcheck::agreement
