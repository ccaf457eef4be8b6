// Holds the judge to the definition: try every order of a few calls.
#include <gmock/gmock.h>

#include <bit>

#include "judge/chains.h"
#include "judge/linearize.h"
#include "judge/tests/trials.h"

namespace atomcheck::judge {
namespace {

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
        const bool tolerated = stale_ && reads_[call] && (old || next == state);
        if (late && !tolerated) continue;
        if (extend(next, placed | 1U << call, tolerated ? bound : bound | 1U << call)) return true;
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

void assert_fewest_caveats(const Trial& trial, const Decision& decision) {
  KindSet needed;
  for (const Violation& violation : decision.violations) needed.insert(violation.kind);
  needed.erase(Kind::nan_loses_value);  // it says more of nan-order, and excuses nothing
  RC_ASSERT((needed | trial.tolerance.caveats) == trial.tolerance.caveats);
  RC_ASSERT(is_legal(trial, needed));
  for (const Violation& violation : decision.violations) {
    if (!needed.contains(violation.kind)) continue;
    KindSet fewer = needed;
    fewer.erase(violation.kind);
    RC_ASSERT_FALSE(is_legal(trial, fewer));
  }
}

void assert_right_fault(const Trial& trial, const Violation& fault) {
  RC_ASSERT_FALSE(is_legal(trial, trial.tolerance.caveats));
  Trial without_returns = trial;
  without_returns.returns = Returns::none;
  const bool explained = is_legal(without_returns, trial.tolerance.caveats);
  const bool timed = trial.calls.front().start != 0;  // shuffled times may admit no order at all
  if (fault.kind == Kind::lost_update) {
    RC_ASSERT_FALSE(explained);
  } else {
    RC_ASSERT(fault.kind == Kind::not_linearizable);
    RC_ASSERT(explained || is_float(trial.format) || timed);
  }
}

void compare_with_all_orders(int trials, bool with_caveats, int max_unknown) {
  std::array<int, 3> counts{};  // of histories with one op
  EXPECT_TRUE(holds_for(trials, [&] {
    const Trial trial = *histories(with_caveats);
    const Decision decision = decide(trial.cell(), trial.tolerance);
    if (Rules(trial.cell(), {}).common_op()) ++counts[static_cast<std::size_t>(decision.legality)];
    if (decision.legality == Legality::ok) assert_fewest_caveats(trial, decision);
    if (decision.legality == Legality::illegal) {
      assert_right_fault(trial, decision.violations.at(0));
    }
  }));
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

// The trial as a case on one cell, with the calls of each thread together.
Clearance chain_of(Trial trial) {
  std::ranges::stable_sort(trial.calls, {}, &Operation::thread);
  Case input{.initial = std::vector<std::uint8_t>(8), .timed = true};
  History history{.final = input.initial};
  store(input.initial, 0, trial.format, trial.initial);
  store(history.final, 0, trial.format, trial.final);
  for (const Operation& call : trial.calls) {
    input.calls.push_back({.thread = static_cast<std::uint32_t>(call.thread),
                           .operand = call.operand,
                           .expected = call.expected});
    history.records.push_back({call.returned, static_cast<std::uint32_t>(call.start),
                               static_cast<std::uint32_t>(call.end)});
  }
  return follow_chains({trial.format, trial.calls.front().op}, trial.tolerance.nan, input,
                       CallsByElement(input), history)
      .at(0);
}

TEST(AllOrders, AgreeWithEveryChainThatIsCleared) {
  std::array<int, 2> counts{};
  EXPECT_TRUE(holds_for(40000, [&] {
    const Trial trial = *histories(false);
    if (trial.returns != Returns::old_value || !Rules(trial.cell(), {}).common_op()) return;
    const bool is_cleared = chain_of(trial) != Clearance::unknown;
    if (is_cleared || !is_legal(trial, {})) ++counts[is_cleared ? 1 : 0];
    if (is_cleared)
      RC_ASSERT(is_legal(trial, {}) &&
                decide(trial.cell(), trial.tolerance).legality == Legality::ok);
  }));
  EXPECT_THAT(counts, testing::Each(testing::Gt(500)));
}

TEST(AllOrders, RefuteAJudgeThatPassesEverythingWithOneCall) {
  const testing::AssertionResult result = holds_for(100, [] {
    const Trial trial = *histories(false);
    RC_ASSERT(is_legal(trial, {}));
  });
  ASSERT_FALSE(result);
  EXPECT_THAT(result.message(), testing::HasSubstr("thread"));
  EXPECT_THAT(result.message(), testing::Not(testing::ContainsRegex("thread.*thread")));
}

TEST(AllOrders, RefuteTheLossOfAnyCallOfASensitiveHistory) {
  int sensitive = 0;
  EXPECT_TRUE(holds_for(10000, [&] {
    Trial trial = *trials_from([](Random& rng) { return draw_calls(rng, false); });
    Random unused{rc::Random()};
    perform(trial, unused, false);
    if (!decide(trial.cell(), trial.tolerance).sensitive) return;
    ++sensitive;
    for (std::size_t lost = 0; lost < trial.calls.size(); ++lost) {
      // The later calls may see other values now, but the loss must show all the same.
      perform(trial, unused, false, lost);
      RC_ASSERT_FALSE(is_legal(trial, {}));
    }
  }));
  EXPECT_GT(sensitive, 2000);
}

TEST(Reductions, AreNeverRefutedInAnyOrder) {
  EXPECT_TRUE(holds_for(3000, [] {
    Trial trial = *trials_from(draw_reduction);
    if (any_below(3) == 1) trial.tolerance.caveats = {Kind::flushes_subnormals};
    trial.tolerance.ulp = any_below(10) == 1 ? 2 : 0;
    Random rng{rc::Random(any_bits())};
    perform(trial, rng, true);
    rng.shuffle(trial.calls);
    RC_ASSERT(decide(trial.cell(), trial.tolerance).legality != Legality::illegal);
  }));
}

TEST(Reductions, AreNeverRefutedInAnyGroupingIfTheyMayReassociate) {
  int reassociated = 0;
  EXPECT_TRUE(holds_for(3000, [&] {
    Trial trial = *trials_from(draw_reduction);
    Random rng{rc::Random(any_bits())};
    const Op joining = is_sum(trial.calls.front().op) ? Op::add : Op::mul;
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
    RC_ASSERT(decision.legality != Legality::illegal);
    reassociated += static_cast<int>(decision.violations.size());
  }));
  EXPECT_GT(reassociated, 30);
}

}  // namespace
}  // namespace atomcheck::judge
