// What an atomic claims to do.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "model/format.h"
#include "model/op_table.h"
#include "model/reference.h"

namespace atomcheck {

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

  // The members of a struct that is one cell; `format` is then the unsigned integer of its size.
  std::vector<Format> fields;
  std::vector<Format> operand;  // the members of an operand that is not of the cell's type
  // For Op::reference, once it is compiled: a probe's semantics have it, and a subject's do not.
  std::shared_ptr<const Reference> reference;
  bool reference_may_differ = false;  // the engine approximates in a way of its own

  bool operator==(const Semantics&) const = default;
};

constexpr bool acquires(Order order) {
  return order == Order::acquire || order >= Order::acq_rel;
}
constexpr bool releases(Order order) {
  return order >= Order::release;
}

constexpr bool is_sum(Op op) {
  return facts(op).plan == Plan::sum;
}
// On floats, these round.
constexpr bool is_arithmetic(Op op) {
  return is_sum(op) || op == Op::mul || op == Op::div;
}
constexpr bool is_min_or_max(Op op) {
  return op == Op::min || op == Op::max;
}
constexpr bool moves_bits(Op op) {
  return facts(op).moves_bits;
}
constexpr bool has_meaning(Format format, Op op) {
  return facts(op).fits(format);
}

// Whether each lane of the cell is a number with an op of its own, as for any scalar of up to 8
// bytes. If not, only the whole cell has a result.
inline bool has_lane_arithmetic(const Semantics& semantics) {
  const bool tied = facts(semantics.op).ties_lanes && !moves_bits(semantics.op);
  return !tied && semantics.fields.empty() && !is_wide_integer(semantics.format);
}

// The rule that is demanded, or else the one to try first.
inline NanRule first_nan_rule(const Semantics& semantics) {
  return semantics.nan.value_or(NanRule::ignore);
}

inline bool has_scalar_arithmetic(const Semantics& semantics) {
  return has_lane_arithmetic(semantics) && lanes_of(semantics.format) == 1;
}

inline const Algebra& algebra_of(const Semantics& semantics) {
  return semantics.reference ? semantics.reference->algebra : facts(semantics.op).algebra;
}

}  // namespace atomcheck
