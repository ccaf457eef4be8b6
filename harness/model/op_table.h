// The ops that an atomic can claim, one row each. To add one, add an enumerator and a row: the
// oracle, the judge, the generators, the prover and the reports ask the row.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <tuple>

#include "model/format.h"

namespace atomcheck {

enum class Op : std::uint8_t {
  add,
  sub,
  mul,
  div,
  min,
  max,
  bit_and,
  bit_or,
  bit_xor,
  exch,
  cas,
  inc,
  dec,
  complex_mul,
  reference
};

// An operand that changes nothing. `negative_zero` is 0 for integers, and `real_one` is 1 + 0i.
enum class Identity : std::uint8_t { none, zero, negative_zero, one, real_one, all_ones };

// The laws that an op obeys wherever nothing is rounded.
struct Algebra {
  Identity identity = Identity::none;
  bool commutes = false;    // two calls give the same result in either order
  bool associates = false;  // two operands may be combined by the op before they meet the cell
  bool idempotent = false;  // a call that is repeated at once changes nothing more

  bool operator==(const Algebra&) const = default;
};

// How generators choose operands such that every call on a contended cell leaves its mark.
// `by_trial` suits any op: it tries operands, and keeps those that lead to a new value.
enum class Plan : std::uint8_t {
  by_trial,
  sum,
  product,
  quotient,
  rising,
  falling,
  set_bits,
  clear_bits,
  flip_bits,
  swaps,
  rotations
};

struct OpFacts {
  std::string_view name;
  bool (*fits)(Format);
  Algebra algebra;
  Plan plan = Plan::by_trial;
  std::optional<Op> undone_by;  // on integers, with the same operand
  bool moves_bits = false;      // it stores bits that it was given, even a NaN's payload
  bool ties_lanes = false;      // a vector is one cell to it, and not a cell for each lane
};

// A step gives what a cell that holds `old` must hold afterwards. It is written once over a `math`,
// which is concrete in the oracle and symbolic in the prover, and has these members:
//   add sub mul div min max bit_and bit_or bit_xor   on two values of the cell's format
//   number(n)                                        a small whole number
//   equal(a, b), less(a, b)                          of the bits, unsigned
//   select(condition, then, otherwise)
// A row has no step if it takes more than a math can say. oracle::apply knows those rows.
template <typename Step = std::nullptr_t>
struct OpRow {
  OpFacts facts;
  Step step{};
};
template <typename Step>
OpRow(OpFacts, Step) -> OpRow<Step>;

constexpr bool any_format(Format /*format*/) {
  return true;
}
constexpr bool is_number(Format format) {
  return format != Format::boolean;
}
constexpr bool is_integer(Format format) {
  return !is_float(format);
}
constexpr bool is_unsigned(Format format) {
  return is_number(format) && !facts(format).is_signed;
}
constexpr bool may_be_complex(Format format) {
  return format == Format::f32x2 || format == Format::f64x2;
}

inline constexpr Algebra extremum_algebra{.commutes = true, .associates = true, .idempotent = true};

// clang-format off
inline constexpr std::tuple op_table{
    OpRow{{.name = "add", .fits = any_format,
           .algebra = {Identity::negative_zero, true, true},
           .plan = Plan::sum, .undone_by = Op::sub},
          [](auto math, auto old, auto operand, auto) { return math.add(old, operand); }},

    OpRow{{.name = "sub", .fits = is_number,
           .algebra = {Identity::zero, true},
           .plan = Plan::sum, .undone_by = Op::add},
          [](auto math, auto old, auto operand, auto) { return math.sub(old, operand); }},

    OpRow{{.name = "mul", .fits = any_format,
           .algebra = {Identity::one, true, true},
           .plan = Plan::product},
          [](auto math, auto old, auto operand, auto) { return math.mul(old, operand); }},

    OpRow{{.name = "div", .fits = is_number,
           .algebra = {Identity::one, true},
           .plan = Plan::quotient},
          [](auto math, auto old, auto operand, auto) { return math.div(old, operand); }},

    OpRow{{.name = "min", .fits = any_format, .algebra = extremum_algebra, .plan = Plan::falling},
          [](auto math, auto old, auto operand, auto) { return math.min(old, operand); }},

    OpRow{{.name = "max", .fits = any_format, .algebra = extremum_algebra, .plan = Plan::rising},
          [](auto math, auto old, auto operand, auto) { return math.max(old, operand); }},

    OpRow{{.name = "and", .fits = is_integer,
           .algebra = {Identity::all_ones, true, true, true},
           .plan = Plan::clear_bits},
          [](auto math, auto old, auto operand, auto) { return math.bit_and(old, operand); }},

    OpRow{{.name = "or", .fits = is_integer,
           .algebra = {Identity::zero, true, true, true},
           .plan = Plan::set_bits},
          [](auto math, auto old, auto operand, auto) { return math.bit_or(old, operand); }},

    OpRow{{.name = "xor", .fits = is_integer,
           .algebra = {Identity::zero, true, true},
           .plan = Plan::flip_bits, .undone_by = Op::bit_xor},
          [](auto math, auto old, auto operand, auto) { return math.bit_xor(old, operand); }},

    OpRow{{.name = "exch", .fits = any_format,
           .algebra = {.associates = true, .idempotent = true},
           .plan = Plan::rising, .moves_bits = true},
          [](auto, auto, auto operand, auto) { return operand; }},

    OpRow{{.name = "cas", .fits = any_format,
           .algebra = {.idempotent = true},
           .plan = Plan::swaps, .moves_bits = true, .ties_lanes = true},
          [](auto math, auto old, auto operand, auto expected) {
            return math.select(math.equal(old, expected), operand, old);
          }},

    // PTX's wrapping forms, which count between 0 and the limit.
    OpRow{{.name = "inc", .fits = is_unsigned},
          [](auto math, auto old, auto limit, auto) {
            return math.select(math.less(old, limit), math.add(old, math.number(1)),
                               math.number(0));
          }},

    OpRow{{.name = "dec", .fits = is_unsigned},
          [](auto math, auto old, auto limit, auto) {
            const auto lower = math.sub(old, math.number(1));  // from 0, the largest value
            return math.select(math.less(lower, limit), lower, limit);
          }},

    OpRow<>{{.name = "cmul", .fits = may_be_complex,
             .algebra = {Identity::real_one, true, true},
             .plan = Plan::rotations, .ties_lanes = true}},

    // The user's own function, whose algebra is learned: see Reference.
    OpRow<>{{.name = "reference", .fits = any_format, .ties_lanes = true}},
};
// clang-format on

inline constexpr auto op_facts =
    std::apply([](const auto&... row) { return std::array{row.facts...}; }, op_table);

static_assert(op_facts.size() == static_cast<std::size_t>(Op::reference) + 1);

constexpr const OpFacts& facts(Op op) {
  return op_facts[static_cast<std::size_t>(op)];
}

template <typename Math, typename Value>
using StepFunction = Value (*)(Math, Value old, Value operand, Value expected);

// The op's step over that math, or null if its row has none.
template <typename Math, typename Value>
StepFunction<Math, Value> step_of(Op op) {
  static constexpr auto steps = std::apply(
      [](const auto&... row) {
        return std::array<StepFunction<Math, Value>, sizeof...(row)>{row.step...};
      },
      op_table);
  return steps[static_cast<std::size_t>(op)];
}

}  // namespace atomcheck
