// The right answer for one call: computed exactly, and rounded once, to nearest even.
#pragma once

#include <cstdint>
#include <optional>

#include "model/format.h"
#include "model/semantics.h"

namespace atomcheck::oracle {

// What a cell that holds `old` must hold afterwards. A computed NaN is quiet_nan(format), but
// for its sign after an overflow in e4m3. Vectors work lane by lane, except that cas compares the
// whole. Takes formats of up to 8 bytes, and ops whose row has a step; cell.h takes all others too.
Bits apply(Format format, Op op, Bits old, Bits operand, Bits expected = 0,
           NanRule nan = NanRule::ignore);

// The same on unbounded integers: slow, plain, and the reference that apply() is tested against.
Bits apply_exact(Format format, Op op, Bits old, Bits operand, Bits expected = 0,
                 NanRule nan = NanRule::ignore);

// Whether the result of float arithmetic, before rounding, is not zero and yet smaller than every
// normal number. Takes a lane format.
bool is_tiny(Format format, Op op, Bits old, Bits operand);

// False for the integer divisions that have no result: by 0, and MIN / -1.
bool is_defined(Format format, Op op, Bits old, Bits operand);

// The largest number with the sign of `result`, if the format lets that stand for it: the call
// overflowed, or its result is infinite. Takes a lane format, and what apply() gave.
std::optional<Bits> saturated(Format format, Op op, Bits old, Bits operand, Bits result);

// significand * 2^exponent in a lane format: rounded for floats, truncated and wrapped for
// integers.
Bits from_scaled(Format format, std::int64_t significand, int exponent = 0);

}  // namespace atomcheck::oracle
