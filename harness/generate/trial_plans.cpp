#include "generate/trial_plans.h"

#include <algorithm>
#include <unordered_set>

#include "generate/values.h"
#include "oracle/cell.h"
#include "oracle/oracle.h"

namespace atomcheck::generate {
namespace {

constexpr int most_walks = 4;
constexpr int most_misses_in_a_row = 12;

// The kinds of values that keep one op or another moving. All floats are ordinary numbers.
enum class Values : std::uint8_t { small, medium, any, one_bit_set, one_bit_clear };

Bits lane_among(Random& rng, Format lane, Values values) {
  if (lane == Format::boolean) return rng.below(2);
  if (values == Values::small) return oracle::from_scaled(lane, rng.between(1, 7));
  if (is_float(lane)) {
    return values == Values::medium
               ? oracle::from_scaled(lane, rng.between(-99, 99))
               : make_float(lane, rng.chance(30), rng.between(-2, 3), rng.bits());
  }
  if (values == Values::medium) return rng.bits() & mask_of(lane) >> width_of(lane) / 2;
  if (values == Values::any) return rng.bits() & mask_of(lane);
  const Bits bit = Bits{1} << rng.below(width_of(lane));
  return values == Values::one_bit_set ? bit : bit ^ mask_of(lane);
}

CellBits value_among(Random& rng, const Fields& fields, Values values) {
  return fields.filled([&](const Field& field) { return lane_among(rng, field.format, values); });
}

// ±1 ± i and ±2i, or half of one: their products are exact in any order.
CellBits any_rotation(Random& rng, const Fields& parts, int exponent) {
  const bool quarter_turn = rng.chance(30);
  return parts.filled([&](const Field& part) {
    const int size = quarter_turn ? (part.offset == 0 ? 0 : 2) : 1;
    return oracle::from_scaled(part.format, size * rng.pick({1, -1}), exponent);
  });
}

// Calls on one cell, of which each changes it.
class Walk {
 public:
  Walk(const Semantics& semantics, CellBits initial, bool may_cycle)
      : semantics_(semantics),
        mask_(cell_fields(semantics).mask()),
        may_cycle_(may_cycle),
        held_(initial),
        plan_{.initial = initial} {
    is_new(initial);
  }

  CellBits after(CellBits held, CellBits operand) const {
    return oracle::apply(semantics_, held, operand, held) & mask_;
  }

  bool take(CellBits operand) {
    const Arguments call{operand, semantics_.op == Op::cas ? held_ : 0};
    if (!is_admissible(semantics_, held_, {&call, 1})) return false;
    const CellBits next = after(held_, operand);
    if (next == held_) return false;
    if (!is_new(next)) {
      if (!may_cycle_) return false;
      plan_.cyclic = true;
    }
    held_ = next;
    plan_.calls.push_back(call);
    return true;
  }

  template <typename Draw>
  void extend_to(std::size_t calls, Draw draw) {
    for (int misses = 0; plan_.calls.size() < calls && misses < most_misses_in_a_row;) {
      misses = take(draw()) ? 0 : misses + 1;
    }
  }

  CellPlan& plan() { return plan_; }

 private:
  bool is_new(CellBits value) {
    return seen_.insert(mix(static_cast<Bits>(value), static_cast<Bits>(value >> 64))).second;
  }

  const Semantics& semantics_;
  CellBits mask_;
  bool may_cycle_;
  CellBits held_;
  CellPlan plan_;
  std::unordered_set<std::uint64_t> seen_;
};

// For an op that keeps the best operand, as max does: the operands in order, each beating the last.
template <typename Draw>
void climb(Walk& walk, std::size_t calls, Draw draw) {
  struct Rung {
    CellBits operand;
    CellBits result;
  };
  std::vector<Rung> rungs;
  for (std::size_t rung = 0; rung < 2 * calls + 2; ++rung) {
    const CellBits operand = draw();
    rungs.push_back({operand, walk.after(walk.plan().initial, operand)});
  }
  // A merge, unlike std::sort, is safe with a relation that turns out to be no order.
  for (std::size_t length = 1; length < rungs.size(); length *= 2) {
    std::vector<Rung> merged;
    for (std::size_t left = 0; left < rungs.size(); left += 2 * length) {
      const std::size_t middle = std::min(left + length, rungs.size());
      const std::size_t end = std::min(middle + length, rungs.size());
      for (std::size_t low = left, high = middle; low < middle || high < end;) {
        const bool low_first =
            high == end || (low < middle && walk.after(rungs[low].result, rungs[high].operand) !=
                                                rungs[low].result);
        merged.push_back(rungs[low_first ? low++ : high++]);
      }
    }
    rungs.swap(merged);
  }
  for (const Rung& rung : rungs) {
    if (walk.plan().calls.size() < calls) walk.take(rung.operand);
  }
}

// Some calls come to compete for the swap before them, which only one may get.
void add_rival_swaps(Random& rng, CellPlan& plan) {
  for (std::size_t call = 1; call < plan.calls.size(); call += 2) {
    if (rng.chance(50)) continue;
    plan.calls[call] = plan.calls[call - 1];
    if (call + 1 < plan.calls.size()) plan.calls[call + 1].expected = plan.calls[call].operand;
  }
}

// With one operand for all calls, their order cannot matter, so any history can be decided.
bool needs_one_operand(const Domain& domain) {
  const Semantics& semantics = domain.semantics;
  const Algebra& algebra = algebra_of(semantics);
  return !domain.has_witness && semantics.returns != Returns::old_value && !algebra.commutes &&
         !algebra.idempotent;
}

CellPlan any_walk(Random& rng, const Domain& domain, std::size_t calls, bool may_cycle) {
  const Semantics& semantics = domain.semantics;
  const Algebra& algebra = algebra_of(semantics);
  const Fields cell = cell_fields(semantics);
  const Fields operand = operand_fields(semantics);
  const auto any_kind = [&] {
    if (algebra.idempotent && rng.chance(25)) {
      return rng.pick({Values::one_bit_set, Values::one_bit_clear});
    }
    return rng.pick({Values::small, Values::medium, Values::any, Values::any});
  };
  const Values values = any_kind();
  const bool rotates = facts(semantics.op).plan == Plan::rotations;
  const int exponent = rotates ? rng.pick({0, -1}) : 0;
  // So many stay in range in any order.
  if (rotates)
    calls = std::min<std::size_t>(calls, exponent_bias(lane_format(semantics.format)) / 4);
  const auto draw = [&] {
    return rotates ? any_rotation(rng, operand, exponent) : value_among(rng, operand, values);
  };

  Walk walk(semantics, value_among(rng, cell, rotates ? Values::small : any_kind()), may_cycle);
  if (algebra.idempotent && !moves_bits(semantics.op)) {
    climb(walk, calls, draw);
  } else if (!algebra.idempotent && (needs_one_operand(domain) || rng.chance(40))) {
    walk.extend_to(calls, [only = draw()] { return only; });
  } else {
    walk.extend_to(calls, draw);
  }
  if (semantics.op == Op::cas) add_rival_swaps(rng, walk.plan());
  return std::move(walk.plan());
}

}  // namespace

CellPlan plan_by_trial(Random& rng, const Domain& domain, std::size_t calls, Cycles cycles) {
  CellPlan longest;
  for (int walk = 0; walk < most_walks && longest.calls.size() < calls; ++walk) {
    CellPlan plan = any_walk(rng, domain, calls, cycles == Cycles::when_needed);
    if (plan.calls.size() > longest.calls.size()) longest = std::move(plan);
  }
  return longest.calls.empty() ? edge_plan(rng, domain, 1) : longest;
}

}  // namespace atomcheck::generate
