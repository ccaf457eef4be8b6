// Holds the judge to the definition: try every order of a few calls.
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <bit>
#include <sstream>

#include "judge/cell.h"
#include "judge/linearize.h"
#include "judge/rules.h"
#include "model/names.h"
#include "oracle/oracle.h"

namespace atomcheck::judge {
namespace {

struct Trial {
  Cell cell() const { return {format, returns, initial, final, calls}; }

  Format format = Format::u8;
  Returns returns = Returns::old_value;
  Tolerance tolerance;
  Bits initial = 0;
  Bits final = 0;
  std::vector<Operation> calls;
};

std::string text_of(const Trial& trial) {
  std::ostringstream text;
  text << name_of(trial.format) << " returning " << name_of(trial.returns) << ", "
       << name_of(trial.tolerance.nan) << ", ulp " << trial.tolerance.ulp << ", from "
       << describe(trial.format, trial.initial) << " to " << describe(trial.format, trial.final);
  for (const Kind kind : every<Kind>()) {
    if (trial.tolerance.caveats.contains(kind)) text << ", " << name_of(kind);
  }
  for (const Operation& call : trial.calls) {
    text << "\n  thread " << call.thread << ": " << action_text(trial.format, call) << " -> "
         << describe(trial.format, call.returned) << " in " << call.start << ".." << call.end;
  }
  return text.str();
}

constexpr std::array value_caveats{Kind::zero_sign, Kind::flushes_subnormals, Kind::nan_order,
                                   Kind::neighbour_canonicalised};

class Random {
 public:
  explicit Random(const rc::Random& random) : random_(random) {}

  std::uint64_t below(std::uint64_t bound) { return random_.next() % bound; }
  bool one_in(std::uint64_t odds) { return below(odds) == 0; }

  template <typename Range>
  auto pick(const Range& choices) {
    return choices[below(choices.size())];
  }

  template <typename Element>
  void shuffle(std::vector<Element>& elements) {
    for (std::size_t left = elements.size(); left > 1; --left) {
      std::swap(elements[left - 1], elements[below(left)]);
    }
  }

  Bits value(Format format, std::uint64_t family) {
    if (format == Format::boolean) return below(2);
    if (family == 0) return random_.next() & mask_of(format);
    const std::int64_t sign = one_in(3) ? -1 : 1;
    const auto small = static_cast<std::int64_t>(below(6));
    if (family == 1 || !is_float(format)) return oracle::from_scaled(format, sign * small);
    const int binade = static_cast<int>(below(24)) - 12;
    if (family == 2) return oracle::from_scaled(format, sign, binade);
    if (family == 3) return oracle::from_scaled(format, sign * (2040 + small), binade / 2);
    const Bits one = oracle::from_scaled(format, 1);
    const std::array edges{Bits{0},
                           Bits{0},
                           Bits{1},
                           smallest_normal(format) - 1,
                           smallest_normal(format),
                           one - 1,
                           one,
                           infinity(format) - 1,
                           infinity(format),
                           quiet_nan(format) + 1};
    return pick(edges) | (sign < 0 ? sign_bit(format) : 0);
  }

 private:
  rc::Random random_;
};

constexpr std::uint64_t value_families = 6;

Op draw_op(Random& rng, Format format) {
  const Op op = rng.pick(every<Op>());
  return has_meaning(format, op) ? op : draw_op(rng, format);
}

// Runs the calls in the order given, and leaves a legal history. Call `lost` stores nothing.
void perform(Trial& trial, Random& rng, bool lenient, std::size_t lost = ~std::size_t{0}) {
  const Rules rules(trial.cell(), trial.tolerance);
  std::vector<Bits> results;
  Bits held = trial.initial;
  for (std::size_t index = 0; index < trial.calls.size(); ++index) {
    Operation& call = trial.calls[index];
    Bits next = oracle::apply(trial.format, call.op, held, call.operand, call.expected,
                              trial.tolerance.nan);
    if (lenient) {
      rules.results(call, rules.canonical(held), results);
      next = rng.pick(results);
    }
    call.returned = trial.returns == Returns::old_value ? held : next;
    if (index != lost) held = next;
  }
  trial.final = held;
}

// Calls in the order in which they take effect, not yet performed.
Trial draw_calls(Random& rng, bool with_caveats) {
  Trial trial;
  trial.format =
      rng.pick(std::array{Format::f16, Format::f16, Format::f16, Format::bf16, Format::f64,
                          Format::i8, Format::u8, Format::u64, Format::boolean});
  trial.returns = rng.pick(every<Returns>());
  trial.tolerance.nan = rng.pick(every<NanRule>());
  if (with_caveats) {
    for (const Kind kind : value_caveats) {
      if (rng.one_in(2)) trial.tolerance.caveats.insert(kind);
    }
    if (rng.one_in(2)) trial.tolerance.caveats.insert(Kind::stale_read);
    trial.tolerance.ulp = rng.one_in(10) ? 1 : 0;
  }
  const std::uint64_t family = rng.below(value_families);
  const std::uint64_t threads = rng.one_in(3) ? 1000 : 1 + rng.below(4);
  const bool timed = rng.one_in(2);
  const bool mixed = rng.one_in(8);
  const Op op = draw_op(rng, trial.format);
  trial.initial = rng.value(trial.format, family);
  trial.calls.resize(1 + rng.below(5));
  std::uint64_t now = 10;
  for (Operation& call : trial.calls) {
    call = {.thread = rng.below(threads), .op = mixed ? draw_op(rng, trial.format) : op};
    call.operand = rng.value(trial.format, family);
    call.expected = rng.one_in(2) ? trial.initial : rng.value(trial.format, family);
    if (call.op == Op::div && !is_float(trial.format)) call.operand = 1 + rng.below(3);
    now += 2;
    if (timed) call.start = now - rng.below(6);
    if (timed) call.end = now + rng.below(6);
  }
  return trial;
}

void corrupt(Trial& trial, Random& rng) {
  Operation& call = trial.calls[rng.below(trial.calls.size())];
  Operation& other = trial.calls[rng.below(trial.calls.size())];
  Bits& victim = rng.one_in(2) ? trial.final : call.returned;
  switch (rng.below(6)) {
    case 0: victim = other.returned; break;
    case 1: victim = rng.value(trial.format, rng.below(value_families)); break;
    case 2: victim ^= trial.format == Format::boolean ? 1 : sign_bit(trial.format); break;
    case 3: perform(trial, rng, false, rng.below(trial.calls.size())); break;
    case 4:
      if (trial.returns == Returns::none) break;
      std::swap(call.start, other.start);
      std::swap(call.end, other.end);
      [[fallthrough]];
    default:
      // Times stay true to the order of a thread's calls where only the final value is judged.
      if (trial.returns != Returns::none || call.start == 0) rng.shuffle(trial.calls);
  }
}

class AllOrders {
 public:
  AllOrders(const Trial& trial, KindSet caveats)
      : calls_(trial.calls),
        rules_(trial.cell(), {caveats, trial.tolerance.nan, trial.tolerance.ulp}),
        stale_(caveats.contains(Kind::stale_read) && trial.returns != Returns::none &&
               (trial.returns == Returns::old_value || rules_.common_op() != Op::exch)),
        reads_(possible_reads(rules_)) {}

  bool any_is_legal() { return extend(rules_.initial(), 0, 0); }

 private:
  bool precedes(std::size_t first, std::size_t second) const {
    return (calls_[first].thread == calls_[second].thread && first < second) ||
           calls_[first].end < calls_[second].start;
  }

  // `bound` has those of the placed calls that are held to their order.
  bool extend(Bits state, unsigned placed, unsigned bound) {
    if (std::popcount(placed) == std::ssize(calls_)) return rules_.may_end_at(state);
    std::vector<Bits> steps;
    for (std::size_t call = 0; call < calls_.size(); ++call) {
      if ((placed >> call & 1) != 0) continue;
      bool late = false;
      for (std::size_t other = 0; other < calls_.size(); ++other) {
        late = late || ((bound >> other & 1) != 0 && precedes(call, other));
      }
      rules_.steps(calls_[call], state, steps);
      for (const Bits next : steps) {
        const bool old = rules_.cell().returns == Returns::old_value;
        const bool excused = stale_ && (old ? reads_[call] : next == state);
        if (late && !excused) continue;
        if (extend(next, placed | 1U << call, excused ? bound : bound | 1U << call)) return true;
      }
    }
    return false;
  }

  const std::vector<Operation>& calls_;
  Rules rules_;
  bool stale_;
  std::vector<bool> reads_;
};

bool is_legal(const Trial& trial, KindSet caveats) {
  return AllOrders(trial, caveats).any_is_legal();
}

// Calls `property` with rng from RapidCheck's seeded source.
template <typename Property>
void for_all(int trials, Property property) {
  const rc::Gen<Random> rng = [](const rc::Random& random, int) {
    return rc::shrinkable::just(Random(random));
  };
  rc::Random source(20240229);
  for (int trial = 0; trial < trials && !testing::Test::HasFailure(); ++trial) {
    Random drawn = rng(source.split()).value();
    property(drawn);
  }
}

void expect_fewest_caveats(const Trial& trial, const Decision& decision) {
  KindSet needed;
  for (const Violation& violation : decision.violations) needed.insert(violation.kind);
  EXPECT_EQ(needed | trial.tolerance.caveats, trial.tolerance.caveats) << text_of(trial);
  EXPECT_TRUE(is_legal(trial, needed)) << text_of(trial);
  for (const Violation& violation : decision.violations) {
    KindSet fewer = needed;
    fewer.erase(violation.kind);
    EXPECT_FALSE(is_legal(trial, fewer)) << text_of(trial);
  }
}

void expect_right_fault(const Trial& trial, const Violation& fault) {
  EXPECT_FALSE(is_legal(trial, trial.tolerance.caveats)) << fault.message << "\n" << text_of(trial);
  Trial silent = trial;
  silent.returns = Returns::none;
  const bool explained = is_legal(silent, trial.tolerance.caveats);
  const bool timed = trial.calls.front().start != 0;  // shuffled times may admit no order at all
  if (fault.kind == Kind::lost_update) {
    EXPECT_FALSE(explained) << text_of(trial);
  } else {
    EXPECT_EQ(fault.kind, Kind::not_linearizable);
    EXPECT_TRUE(explained || is_float(trial.format) || timed) << text_of(trial);
  }
}

void compare_with_all_orders(int trials, bool with_caveats, int max_unknown) {
  std::array<int, 3> counts{};  // of histories with one op
  for_all(trials, [&](Random& rng) {
    Trial trial = draw_calls(rng, with_caveats);
    perform(trial, rng, with_caveats);
    if (!rng.one_in(3)) corrupt(trial, rng);
    const Decision decision = decide(trial.cell(), trial.tolerance);
    if (Rules(trial.cell(), {}).common_op()) ++counts[static_cast<std::size_t>(decision.legality)];
    if (decision.legality == Legality::ok) expect_fewest_caveats(trial, decision);
    if (decision.legality == Legality::illegal)
      expect_right_fault(trial, decision.violations.at(0));
  });
  const auto [ok, illegal, unknown] = counts;
  EXPECT_GT(ok, trials / 5);
  EXPECT_GT(illegal, trials / 5);
  EXPECT_LE(unknown, max_unknown);
}

TEST(AllOrders, AgreeWithStrictJudging) {
  compare_with_all_orders(60000, false, 0);
}

TEST(AllOrders, AgreeWithJudgingUnderCaveats) {
  compare_with_all_orders(60000, true, 600);
}

TEST(AllOrders, RefuteTheLossOfAnyCallOfASensitiveHistory) {
  int sensitive = 0;
  for_all(10000, [&](Random& rng) {
    Trial trial = draw_calls(rng, false);
    perform(trial, rng, false);
    if (!decide(trial.cell(), trial.tolerance).sensitive) return;
    ++sensitive;
    for (std::size_t lost = 0; lost < trial.calls.size(); ++lost) {
      // The later calls may see other values now, but the loss must show all the same.
      perform(trial, rng, false, lost);
      EXPECT_FALSE(is_legal(trial, {})) << "losing call " << lost << " of " << text_of(trial);
    }
  });
  EXPECT_GT(sensitive, 2000);
}

// Up to 40 calls of float arithmetic, each from a thread of its own, that return nothing.
Trial draw_reduction(Random& rng) {
  Trial trial{.format = rng.pick(std::array{Format::f16, Format::bf16, Format::f32, Format::f64}),
              .returns = Returns::none};
  const Op op = rng.pick(std::array{Op::add, Op::sub, Op::mul, Op::div});
  const std::uint64_t family = rng.below(value_families);
  trial.initial = rng.value(trial.format, family);
  for (std::uint64_t left = 2 + rng.below(rng.one_in(8) ? 39 : 5); left > 0; --left) {
    trial.calls.push_back({.thread = left, .op = op, .operand = rng.value(trial.format, family)});
  }
  return trial;
}

TEST(Reductions, AreNeverRefutedInAnyOrder) {
  for_all(3000, [](Random& rng) {
    Trial trial = draw_reduction(rng);
    if (rng.one_in(3)) trial.tolerance.caveats = {Kind::flushes_subnormals};
    trial.tolerance.ulp = rng.one_in(10) ? 2 : 0;
    perform(trial, rng, true);
    rng.shuffle(trial.calls);
    EXPECT_NE(decide(trial.cell(), trial.tolerance).legality, Legality::illegal) << text_of(trial);
  });
}

TEST(Reductions, AreNeverRefutedInAnyGroupingIfTheyMayReassociate) {
  int excused = 0;
  for_all(3000, [&](Random& rng) {
    Trial trial = draw_reduction(rng);
    const Op op = trial.calls.front().op;
    const Op joining = is_sum(op) ? Op::add : Op::mul;
    Trial regrouped = trial;
    for (std::uint64_t joins = rng.below(trial.calls.size()); joins > 0; --joins) {
      rng.shuffle(regrouped.calls);
      Bits& partial = regrouped.calls.front().operand;
      partial = oracle::apply(trial.format, joining, partial, regrouped.calls.back().operand);
      regrouped.calls.pop_back();
    }
    perform(regrouped, rng, false);
    trial.final = regrouped.final;
    const Decision decision = decide(trial.cell(), {.caveats = {Kind::reassociates}});
    EXPECT_NE(decision.legality, Legality::illegal) << text_of(trial);
    excused += static_cast<int>(decision.violations.size());
  });
  EXPECT_GT(excused, 30);
}

}  // namespace
}  // namespace atomcheck::judge
