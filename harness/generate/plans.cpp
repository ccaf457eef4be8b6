#include "generate/plans.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>

#include "generate/trial_plans.h"
#include "generate/values.h"
#include "oracle/oracle.h"
#include "oracle/scaled.h"

namespace atomcheck::generate {
namespace {

constexpr std::size_t plenty = std::size_t{1} << 24;

template <typename Draw>
CellPlan plan_of(Bits initial, std::size_t calls, Draw draw) {
  CellPlan plan{.initial = initial};
  plan.calls.reserve(calls);
  for (std::size_t call = 0; call < calls; ++call) plan.calls.push_back({draw(call)});
  return plan;
}

// The format's integers, or its normal floats, numbered in ascending order.
Bits last_rank(Format lane) {
  if (lane == Format::boolean) return 1;
  return is_float(lane) ? 2 * (infinity(lane) - smallest_normal(lane)) - 1 : mask_of(lane);
}

Bits value_of_rank(Format lane, Bits rank) {
  if (!is_float(lane)) return facts(lane).is_signed ? rank ^ sign_bit(lane) : rank;
  const Bits negatives = infinity(lane) - smallest_normal(lane);
  return rank < negatives ? sign_bit(lane) | (infinity(lane) - 1 - rank)
                          : smallest_normal(lane) + (rank - negatives);
}

std::vector<Bits> ascending_values(Random& rng, Format lane, std::size_t steps) {
  const Bits widest = last_rank(lane) / steps;
  const Bits stride = rng.chance(50) ? widest : std::min<Bits>(widest, 3);
  const Bits slack = last_rank(lane) - stride * steps;
  Bits rank = slack == 0 ? 0 : rng.below(slack);
  std::vector<Bits> values{value_of_rank(lane, rank)};
  for (std::size_t step = 0; step < steps; ++step) {
    rank += 1 + rng.below(stride);
    values.push_back(value_of_rank(lane, rank));
  }
  return values;
}

CellPlan monotonic_plan(Random& rng, Format lane, Plan plan, std::size_t calls) {
  std::vector<Bits> values = ascending_values(rng, lane, calls);
  if (plan == Plan::falling) std::ranges::reverse(values);
  return plan_of(values[0], calls, [&](std::size_t call) { return values[call + 1]; });
}

// Several calls compete for each rung, and only one may get it.
CellPlan cas_plan(Random& rng, Format lane, std::size_t calls) {
  const std::vector<Bits> values = ascending_values(rng, lane, calls);
  const auto rivals = rng.pick<std::size_t>({1, 2, 2, 5});
  CellPlan plan{.initial = values[0]};
  for (std::size_t call = 0; call < calls; ++call) {
    plan.calls.push_back({values[call / rivals + 1], values[call / rivals]});
  }
  return plan;
}

CellPlan one_bit_each(Random& rng, Format format, Plan plan, std::size_t calls) {
  std::vector<unsigned> positions(width_of(format));
  std::iota(positions.begin(), positions.end(), 0);
  rng.shuffle(positions);
  const Bits background = plan == Plan::clear_bits ? mask_of(format) : 0;
  return plan_of(background, calls,
                 [&](std::size_t call) { return background ^ Bits{1} << positions[call]; });
}

// Whole multiples of one power of two, with a total that fits: exact in any order or grouping.
CellPlan exact_sum(Random& rng, Format lane, std::size_t calls, bool both_signs) {
  const int precision = oracle::precision_of(lane);
  const auto room = static_cast<std::int64_t>((Bits{1} << precision) / (calls + 1));
  const std::int64_t largest =
      both_signs || rng.chance(50) ? std::min<std::int64_t>(room, 2) : room;
  const int unit = rng.chance(50) ? 0 : rng.between(std::max(-12, oracle::least_exponent(lane)), 2);
  const int direction = rng.chance(70) ? 1 : -1;
  const auto multiple = [&](int sign) {
    return oracle::from_scaled(lane, sign * rng.between<std::int64_t>(1, largest), unit);
  };
  const Bits initial = rng.chance(40) ? 0 : multiple(rng.pick({1, -1}));
  return plan_of(initial, calls,
                 [&](std::size_t) { return multiple(both_signs ? rng.pick({1, -1}) : direction); });
}

CellPlan exact_product(Random& rng, Format lane, std::size_t calls) {
  const int exponent = rng.pick({1, -1});
  return plan_of(oracle::from_scaled(lane, 1), calls, [&](std::size_t) {
    return oracle::from_scaled(lane, rng.pick({1, -1}), exponent);
  });
}

// Rounds at every step, which only returned values can account for.
CellPlan rounding_plan(Random& rng, Format lane, Plan plan, std::size_t calls) {
  const bool scales = plan != Plan::sum;
  return plan_of(make_float(lane, false, 0, rng.bits()), calls, [&](std::size_t) {
    return make_float(lane, false, 0, scales ? rng.between<Bits>(1, 3) : rng.bits());
  });
}

std::size_t rounding_capacity(const Semantics& semantics) {
  const Format lane = lane_format(semantics.format);
  if (!is_float(lane) || semantics.returns == Returns::none || semantics.ulp != 0) return 0;
  const Plan plan = facts(semantics.op).plan;
  if (plan == Plan::sum) return smallest_normal(lane) / 4;
  if (plan != Plan::product && plan != Plan::quotient) return 0;
  return std::min<Bits>(plenty, smallest_normal(lane) * (exponent_bias(lane) - 2) / 8);
}

std::size_t exact_capacity(Format lane, Plan plan) {
  if (lane == Format::boolean) return 1;
  const auto up_to = [](Bits limit) { return std::min<Bits>(limit, plenty); };
  const unsigned width = width_of(lane);
  switch (plan) {
    case Plan::sum: return up_to(is_float(lane) ? 2 * smallest_normal(lane) - 1 : mask_of(lane));
    case Plan::product: return up_to(is_float(lane) ? exponent_bias(lane) - 1 : mask_of(lane) / 4);
    case Plan::quotient: return is_float(lane) ? exponent_bias(lane) - 1 : width - 2;
    case Plan::flip_bits: return width >= 32 ? plenty : width;
    case Plan::clear_bits:
    case Plan::set_bits: return width;
    case Plan::rotations: return exponent_bias(lane) / 4;
    case Plan::by_trial:
    case Plan::rising:
    case Plan::falling:
    case Plan::swaps: break;
  }
  return up_to(last_rank(lane));
}

CellPlan integer_sum(Random& rng, Format format, std::size_t calls) {
  const Bits room = mask_of(format) / calls;
  const Bits largest = rng.chance(50) ? room : std::min<Bits>(room, 3);
  const bool negative = rng.chance(30);
  return plan_of(rng.chance(40) ? 0 : rng.bits() & mask_of(format), calls, [&](std::size_t) {
    const Bits step = 1 + rng.below(largest);
    return negative ? (0 - step) & mask_of(format) : step;
  });
}

// Powers of 5 pass through a quarter of all values before they repeat.
CellPlan integer_product(Random& rng, Format format, std::size_t calls) {
  const bool has_room = 3 * calls <= exact_capacity(format, Plan::product);
  return plan_of((rng.bits() | 1) & mask_of(format), calls,
                 [&](std::size_t) { return has_room ? rng.pick<Bits>({5, 25, 125}) : 5; });
}

CellPlan random_operands(Random& rng, Format format, std::size_t calls, Bits always_set) {
  const Bits mask = format == Format::boolean ? 1 : mask_of(format);
  const auto draw = [&](std::size_t) { return (rng.bits() | always_set) & mask; };
  return plan_of(draw(0), calls, draw);
}

CellPlan exact_plan(Random& rng, Format lane, Plan plan, std::size_t calls) {
  if (lane == Format::boolean && plan != Plan::swaps) {
    const bool clears = plan == Plan::product || plan == Plan::falling || plan == Plan::clear_bits;
    const Bits initial = clears ? 1 : 0;
    return {initial, {{1 - initial}}};
  }
  switch (plan) {
    case Plan::sum:
      return is_float(lane) ? exact_sum(rng, lane, calls, false) : integer_sum(rng, lane, calls);
    case Plan::product:
      return is_float(lane) ? exact_product(rng, lane, calls) : integer_product(rng, lane, calls);
    case Plan::quotient:
      if (is_float(lane)) return exact_product(rng, lane, calls);
      return plan_of(sign_bit(lane) - 1, calls, [](std::size_t) { return Bits{2}; });
    case Plan::flip_bits:
      if (calls > width_of(lane)) return random_operands(rng, lane, calls, 1);
      [[fallthrough]];
    case Plan::clear_bits:
    case Plan::set_bits: return one_bit_each(rng, lane, plan, calls);
    case Plan::swaps: return cas_plan(rng, lane, calls);
    case Plan::rising:
    case Plan::falling: return monotonic_plan(rng, lane, plan, calls);
    case Plan::by_trial:
    case Plan::rotations: break;
  }
  throw std::logic_error("this plan is made by trial");
}

// A plan that keeps coming back to earlier values; one with no calls if the op has none.
CellPlan cycling_plan(Random& rng, Format lane, Op op, std::size_t calls) {
  const Plan plan = facts(op).plan;
  const bool sums = plan == Plan::sum;
  if (is_float(lane)) {
    if (sums && calls <= exact_capacity(lane, plan)) return exact_sum(rng, lane, calls, true);
    if (plan != Plan::product && plan != Plan::quotient) return {};
    const Bits minus_one = oracle::from_scaled(lane, -1);
    return plan_of(minus_one, calls, [&](std::size_t) { return minus_one; });
  }
  if (op == Op::exch) return random_operands(rng, lane, calls, 0);
  if (plan == Plan::flip_bits) return random_operands(rng, lane, calls, 1);
  if (lane == Format::boolean) return {};
  if (plan == Plan::product) return random_operands(rng, lane, calls, 3);
  if (!sums) return {};
  return plan_of(0, calls, [&](std::size_t) { return rng.pick<Bits>({1, mask_of(lane)}); });
}

CellPlan lane_plan(Random& rng, Semantics semantics, std::size_t calls, Cycles cycles) {
  semantics.format = lane_format(semantics.format);
  const Format lane = semantics.format;
  const Plan kind = facts(semantics.op).plan;
  const std::size_t exact = exact_capacity(lane, kind);
  const std::size_t climb = rounding_capacity(semantics);

  if (cycles == Cycles::when_needed && (calls > std::max(exact, climb) || rng.chance(15))) {
    CellPlan plan = cycling_plan(rng, lane, semantics.op, calls);
    plan.cyclic = true;
    if (!plan.calls.empty()) return plan;
  }
  const bool climbs = climb >= std::min(calls, exact) && (calls > exact || rng.chance(35));
  CellPlan plan = climbs ? rounding_plan(rng, lane, kind, std::min(calls, climb))
                         : exact_plan(rng, lane, kind, std::min(calls, exact));
  pad(rng, semantics, plan, calls);
  return plan;
}

}  // namespace

std::size_t capacity_of(const Semantics& semantics) {
  return std::max(exact_capacity(lane_format(semantics.format), facts(semantics.op).plan),
                  rounding_capacity(semantics));
}

CellPlan sensitive_plan(Random& rng, const Domain& domain, std::size_t calls, Cycles cycles) {
  const Semantics& semantics = domain.semantics;
  if (facts(semantics.op).plan == Plan::by_trial || !has_lane_arithmetic(semantics)) {
    CellPlan plan = plan_by_trial(rng, domain, calls, cycles);
    pad(rng, semantics, plan, calls);
    return plan;
  }
  CellPlan plan = lane_plan(rng, semantics, calls, cycles);
  if (lanes_of(semantics.format) == 1) return plan;

  // The lanes of a cas hit or miss together, so they follow one plan.
  const CellPlan first = plan;
  for (unsigned lane = 1; lane < lanes_of(semantics.format); ++lane) {
    const CellPlan next =
        semantics.op == Op::cas ? first : lane_plan(rng, semantics, calls, cycles);
    const unsigned shift = lane * width_of(lane_format(semantics.format));
    plan.initial |= next.initial << shift;
    plan.cyclic |= next.cyclic;
    for (std::size_t call = 0; call < calls; ++call) {
      plan.calls[call].operand |= next.calls[call].operand << shift;
      plan.calls[call].expected |= next.calls[call].expected << shift;
    }
  }
  return plan;
}

void pad(Random& rng, const Semantics& semantics, CellPlan& plan, std::size_t calls) {
  if (plan.calls.size() >= calls) return;
  const std::vector<Arguments> own = std::exchange(plan.calls, {});
  std::size_t next = 0;
  for (std::size_t left = calls; left > 0; --left) {
    const bool takes_own = rng.below(left) < own.size() - next;
    const Arguments& nearest = own[next == 0 ? 0 : next - 1];
    plan.calls.push_back(takes_own ? own[next++] : neutral_beside(semantics, nearest));
  }
  // An exchange has no neutral operand: repeating one brings its value back.
  plan.cyclic |= semantics.op == Op::exch;
}

}  // namespace atomcheck::generate
