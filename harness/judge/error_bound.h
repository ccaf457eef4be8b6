// How far the result of float arithmetic can move with the order of the calls.
#pragma once

#include <cstdint>

#include "judge/rules.h"

namespace atomcheck::judge {

// In a regrouping, operands meet each other before they meet the cell.
enum class Grouping : std::uint8_t { any_order, any_regrouping };

// Each flag is set only where it is certain, `may_overflow` wherever it is possible.
struct ErrorBound {
  bool same = false;          // there is one result, the sign of a zero aside
  bool may_overflow = false;  // or meet an Inf or a NaN
  bool bounded = false;       // every finite result is near
  bool only_scales = false;   // every operand of a product is a power of two
  bool informative = false;   // the radius is well below the size of the terms
  long double centre = 0;
  long double radius = 0;
};

// Takes rules for which is_float_arithmetic().
ErrorBound error_bound_of(const Rules& rules, Grouping grouping);

bool is_near(const ErrorBound& bound, Format format, Bits value);

// Whether the bounds exclude the value.
bool is_beyond(const ErrorBound& bound, Format format, Bits value);

// Adding a zero or scaling by one, which rounds nothing.
bool is_neutral(Format format, const Operation& call);

}  // namespace atomcheck::judge
