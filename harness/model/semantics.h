// What an atomic claims to do.
#pragma once

#include <cstdint>
#include <optional>

#include "model/format.h"

namespace atomcheck {

enum class Op : std::uint8_t { add, sub, mul, div, min, max, bit_and, bit_or, bit_xor, exch, cas };
// Success is for a cas: 1 if it swapped, and 0 if not.
enum class Returns : std::uint8_t { old_value, new_value, none, success };
enum class NanRule : std::uint8_t { ignore, propagate };
enum class Space : std::uint8_t { global, shared };
enum class Scope : std::uint8_t { block, device, system };

// What a call promises of the memory accesses around it, as in C++.
enum class Order : std::uint8_t { relaxed, acquire, release, acq_rel, seq_cst };

// A collective is called by every thread of a warp or block together, on one address.
enum class Collective : std::uint8_t { none, warp, block };

struct Semantics {
  Format format = Format::u32;
  Op op = Op::add;
  Returns returns = Returns::old_value;
  std::optional<NanRule> nan;  // demanded of min and max; either will do when empty
  Scope scope = Scope::device;
  Collective collective = Collective::none;
  bool finite_values = false;  // no operand, cell or result is Inf or NaN
  unsigned ulp = 0;            // how far a result may be from the correctly rounded one
  Order order = Order::relaxed;

  bool operator==(const Semantics&) const = default;
};

constexpr bool acquires(Order order) {
  return order == Order::acquire || order >= Order::acq_rel;
}
constexpr bool releases(Order order) {
  return order >= Order::release;
}

constexpr bool is_bitwise(Op op) {
  return op == Op::bit_and || op == Op::bit_or || op == Op::bit_xor;
}
constexpr bool is_min_or_max(Op op) {
  return op == Op::min || op == Op::max;
}

// These store bits that they were given, so even a NaN's payload must survive.
constexpr bool moves_bits(Op op) {
  return op == Op::exch || op == Op::cas;
}

constexpr bool has_meaning(Format format, Op op) {
  if (format == Format::boolean) return op != Op::sub && op != Op::div;
  return !is_float(format) || !is_bitwise(op);
}

}  // namespace atomcheck
