#include "generate/values.h"

#include <algorithm>
#include <array>

#include "model/names.h"
#include "oracle/oracle.h"
#include "oracle/scaled.h"
#include "support/error.h"

namespace atomcheck::generate {
namespace {

using oracle::precision_of;

int exponent_of(Format lane, Bits value) {
  const int field = static_cast<int>(magnitude(lane, value) >> facts(lane).fraction_bits);
  return std::max(field, 1) - exponent_bias(lane);
}

std::vector<Bits> special_floats(Format lane) {
  const auto number = [&](std::int64_t significand, int exponent = 0) {
    return oracle::from_scaled(lane, significand, exponent);
  };
  const Bits minus = sign_bit(lane);
  const Bits normal = smallest_normal(lane);
  const Bits largest = infinity(lane) - 1;
  const Bits one_tenth = number(0x1999'9999'9999'999a, -64);
  const Bits last_exact_integer = number(1, precision_of(lane));
  // clang-format off
  return {0, minus, number(1), number(2), number(-3), quiet_nan(lane), infinity(lane), 1,
          number(-1), number(1, -1), number(1) + 1, one_tenth, last_exact_integer,
          last_exact_integer + 1, minus | 1, normal - 1, normal, minus | normal, largest,
          minus | largest, minus | infinity(lane), infinity(lane) | 1, minus | quiet_nan(lane),
          minus - 1, mask_of(lane)};
  // clang-format on
}

std::vector<Bits> special_integers(Format format) {
  const Bits ones = mask_of(format);
  const Bits top = sign_bit(format);
  const Bits middle = Bits{1} << (width_of(format) / 2);
  // clang-format off
  std::vector<Bits> values{0, 1, 2, 3, ones, top, top - 1, middle,
                           ones - 1, top + 1, middle - 1, middle / 2, ones / 3, ones / 3 * 2};
  // clang-format on
  // The first integers that a float and a double cannot hold.
  for (const Bits lossy : {(Bits{1} << 24) + 1, (Bits{1} << 53) + 1}) {
    if (lossy < ones) values.push_back(lossy);
  }
  return values;
}

// Few bits set, or few clear, so that carries run far and roundings come close.
Bits sparse_or_dense_bits(Random& rng) {
  const Bits one = Bits{1} << rng.below(64);
  const Bits bits = rng.chance(50) ? one | Bits{1} << rng.below(64) : rng.bits() & (one - 1);
  return rng.chance(50) ? bits : ~bits;
}

Bits any_fraction(Random& rng) {
  return rng.chance(70) ? rng.bits() : sparse_or_dense_bits(rng);
}

Bits float_near(Random& rng, Format lane, int exponent) {
  const bool negative = rng.chance(50);
  return make_float(lane, negative, exponent, any_fraction(rng));
}

Bits any_lane(Random& rng, const Domain& domain, Format lane) {
  if (lane == Format::boolean) return rng.below(2);
  if (!domain.constants.empty() && rng.chance(8)) {
    const Bits constant = rng.pick(domain.constants);
    return (constant + rng.pick({Bits{0}, Bits{0}, Bits{1}, ~Bits{0}})) & mask_of(lane);
  }
  const unsigned roll = rng.below(100);
  if (roll < 20) return rng.pick(special_values(lane));
  if (roll < 45) return rng.bits() & mask_of(lane);
  if (roll < 60) return oracle::from_scaled(lane, rng.between(-100, 100));
  if (!is_float(lane)) return sparse_or_dense_bits(rng) & mask_of(lane);

  const Bits sign_and_fraction = sign_bit(lane) | (smallest_normal(lane) - 1);
  if (roll < 67) return any_fraction(rng) & sign_and_fraction;
  if (roll < 71) return (any_fraction(rng) & sign_and_fraction) | infinity(lane);
  if (roll < 75) return float_near(rng, lane, exponent_bias(lane));
  return float_near(rng, lane, rng.between(-precision_of(lane), precision_of(lane)));
}

// The same value or its negation, give or take a little: sums cancel, comparisons are close.
Bits close_to(Random& rng, Format lane, Bits old) {
  Bits value = old;
  if (rng.chance(50)) value = is_float(lane) ? old ^ sign_bit(lane) : 0 - old;
  if (rng.chance(30)) return (value ^ Bits{1} << rng.below(width_of(lane))) & mask_of(lane);
  return (value + static_cast<Bits>(rng.between(-2, 2))) & mask_of(lane);
}

Bits addend_for(Random& rng, Format lane, Bits old) {
  const int half_ulp = exponent_of(lane, old) - precision_of(lane);
  const int sign = rng.chance(50) ? 1 : -1;
  switch (rng.below(4)) {
    case 0: return oracle::from_scaled(lane, sign * rng.pick({1, 1, 3, 5}), half_ulp);
    // Just off a tie, where rounding twice goes wrong.
    case 1: return oracle::from_scaled(lane, sign, half_ulp) + 1;
    case 2: return float_near(rng, lane, half_ulp - rng.between(1, 3));
    default: return float_near(rng, lane, half_ulp + rng.between(0, precision_of(lane) + 1));
  }
}

Bits factor_for(Random& rng, Format lane, Op op, Bits old) {
  // Three times an odd significand often has just one bit too many, which is a tie.
  if (rng.chance(35)) return oracle::from_scaled(lane, 3, rng.between(-2, 2));
  const int bias = exponent_bias(lane);
  const int result = rng.chance(50) ? bias : -bias - rng.between(-1, precision_of(lane));
  const int step = result - exponent_of(lane, old);
  const int exponent = op == Op::mul ? step : -step;
  return rng.chance(30) ? make_float(lane, false, exponent, 0) : float_near(rng, lane, exponent);
}

Bits operand_for(Random& rng, const Domain& domain, Format lane, Bits old) {
  const Op op = domain.semantics.op;
  if (lane == Format::boolean || rng.chance(45)) return any_lane(rng, domain, lane);
  // A struct's later fields often only break ties, and a wide integer's low half likewise.
  if (!has_lane_arithmetic(domain.semantics) && rng.chance(35)) return old;
  if (rng.chance(30)) return close_to(rng, lane, old);
  if (is_float(lane) && (is_sum(op) || op == Op::reference)) return addend_for(rng, lane, old);
  if (is_float(lane) && is_arithmetic(op)) return factor_for(rng, lane, op, old);
  return any_lane(rng, domain, lane);
}

// The field of the cell that an operand's field most likely meets.
const Field* counterpart_of(const Field& field, const Fields& cell) {
  const auto is_alike = [&](const Field& other) { return other.format == field.format; };
  const Field* const in_place = std::ranges::find(cell, field.offset, &Field::offset);
  if (in_place != cell.end() && is_alike(*in_place)) return in_place;
  return std::ranges::find_if(cell, is_alike);
}

CellPlan any_edge_plan(Random& rng, const Domain& domain, std::size_t calls) {
  const Fields cell = cell_fields(domain.semantics);
  const Fields operand = operand_fields(domain.semantics);
  CellPlan plan{.initial = cell.filled(
                    [&](const Field& field) { return any_lane(rng, domain, field.format); })};
  const auto related = [&] {
    return operand.filled([&](const Field& field) {
      const Field* const met = counterpart_of(field, cell);
      if (met == cell.end()) return any_lane(rng, domain, field.format);
      return operand_for(rng, domain, field.format, met->in(plan.initial));
    });
  };
  plan.calls.reserve(calls);
  for (std::size_t call = 0; call < calls; ++call) {
    Arguments arguments{related()};
    if (domain.semantics.op == Op::cas) {
      const CellBits held = call > 0 && rng.chance(50) ? plan.calls.back().operand : plan.initial;
      arguments.expected = rng.chance(55) ? held : related();
    }
    plan.calls.push_back(arguments);
  }
  return plan;
}

}  // namespace

const std::vector<Bits>& special_values(Format lane) {
  static const std::vector<std::vector<Bits>> table = [] {
    std::vector<std::vector<Bits>> rows;
    for (const Format format : every<Format>()) {
      if (format == Format::boolean) {
        rows.push_back({0, 1});
      } else {
        const Format part = lane_format(format);
        rows.push_back(is_float(part) ? special_floats(part) : special_integers(part));
      }
    }
    return rows;
  }();
  return table[static_cast<std::size_t>(lane)];
}

Bits make_float(Format lane, bool negative, int exponent, Bits fraction) {
  const int bias = exponent_bias(lane);
  const auto field = static_cast<Bits>(std::clamp(exponent + bias, 0, 2 * bias));
  return (negative ? sign_bit(lane) : 0) | field << facts(lane).fraction_bits |
         (fraction & (smallest_normal(lane) - 1));
}

CellBits neighbour_value(Random& rng, const Domain& domain) {
  return cell_fields(domain.semantics).filled([&](const Field& field) {
    const Format lane = field.format;
    const Bits value =
        rng.chance(40) ? rng.pick(special_values(lane)) : any_lane(rng, domain, lane);
    return domain.semantics.finite_values && !is_finite(lane, value) ? 0 : value;
  });
}

CellPlan edge_plan(Random& rng, const Domain& domain, std::size_t calls) {
  constexpr int most_draws = 1'000'000;
  for (int draw = 0; draw < most_draws; ++draw) {
    CellPlan plan = any_edge_plan(rng, domain, calls);
    if (is_admissible(domain.semantics, plan.initial, plan.calls)) return plan;
  }
  throw UserError(
      "the reference gives no finite result for any values that were tried; drop --values");
}

}  // namespace atomcheck::generate
