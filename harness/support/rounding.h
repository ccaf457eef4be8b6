// Integer division and alignment that round up.
#pragma once

#include <concepts>
#include <type_traits>

namespace atomcheck {

template <std::unsigned_integral Number>
constexpr Number ceil_div(Number amount, std::type_identity_t<Number> unit) {
  return (amount + unit - 1) / unit;
}

template <std::unsigned_integral Number>
constexpr Number round_up(Number amount, std::type_identity_t<Number> unit) {
  return ceil_div(amount, unit) * unit;
}

}  // namespace atomcheck
