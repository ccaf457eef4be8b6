// Histories far too long to search must still be decided.
#include <gtest/gtest.h>

#include <algorithm>

#include <algorithm>
#include <numeric>

#include "judge/cell.h"
#include "judge/sorting.h"
#include "model/names.h"
#include "oracle/oracle.h"
#include "support/hash.h"

namespace atomcheck::judge {
namespace {

constexpr std::uint32_t long_calls = 50'000;

struct Workload {
  Format format;
  Op op;
  Bits (*operand)(std::uint32_t step);
};

// Each call overlaps up to 500 others, so that the times give no order away.
struct LongRun {
  LongRun(const Workload& workload, Returns returns, std::uint32_t threads)
      : cell{.format = workload.format, .returns = returns} {
    for (std::uint32_t step = 0; step < long_calls; ++step) {
      Operation call{.thread = mix(1, step % threads),
                     .op = workload.op,
                     .commit = step + 1,
                     .operand = workload.operand(step) & mask_of(cell.format),
                     .expected = step % 3 == 0 ? cell.final : ~cell.final & mask_of(cell.format),
                     .start = 1000 + step - mix(2, step) % 250,
                     .end = 1000 + step + mix(3, step) % 250};
      const Bits next =
          oracle::apply(cell.format, call.op, cell.final, call.operand, call.expected);
      call.returned = returns == Returns::old_value ? cell.final : next;
      cell.final = next;
      calls.push_back(call);
    }
  }

  void forget_commits() {
    for (Operation& call : calls) call.commit = 0;
  }

  Decision decided(KindSet caveats = {}) const {
    std::vector<Operation> by_thread = calls;
    std::ranges::stable_sort(by_thread, {}, &Operation::thread);
    Cell whole = cell;
    whole.operations = by_thread;
    return decide(whole, {caveats});
  }

  Cell cell;
  std::vector<Operation> calls;
};

Bits small_number(std::uint32_t step) {
  return 1 + mix(4, step) % 9;
}
Bits rising_number(std::uint32_t step) {
  return step + mix(5, step) % 1000;
}
Bits distinct_number(std::uint32_t step) {
  return mix(6, step);
}
Bits small_float(std::uint32_t step) {
  return oracle::from_scaled(Format::f32, static_cast<std::int64_t>(small_number(step)));
}

TEST(Sorting, ManyKeysComeOutInAStableOrderWhicheverOfTheirBitsDiffer) {
  for (const std::uint64_t bits : {~std::uint64_t{0}, std::uint64_t{0x8000'0100'0000'0201}}) {
    std::vector<std::uint64_t> keys(3000);
    for (std::size_t index = 0; index < keys.size(); ++index) keys[index] = mix(1, index) & bits;
    std::vector<std::uint32_t> expected(keys.size());
    std::iota(expected.begin(), expected.end(), 0);
    std::ranges::stable_sort(expected, {}, [&](std::uint32_t index) { return keys[index]; });
    EXPECT_EQ(indices_by(keys), expected);
  }
}

TEST(LongHistories, AreDecidedWhereNoValueRecurs) {
  for (const Workload& workload :
       {Workload{Format::u32, Op::add, small_number}, Workload{Format::f32, Op::add, small_float},
        Workload{Format::i32, Op::max, rising_number},
        Workload{Format::u64, Op::cas, distinct_number},
        Workload{Format::u64, Op::exch, distinct_number}}) {
    for (const Returns returns : {Returns::old_value, Returns::new_value}) {
      if (workload.op == Op::exch && returns == Returns::new_value) continue;
      SCOPED_TRACE(std::string(name_of(workload.op)) + " " + std::string(name_of(returns)));
      LongRun run(workload, returns, 5000);
      run.forget_commits();
      EXPECT_EQ(run.decided().legality, Legality::ok);

      run.calls[3000].start = run.calls[3000].end = 1;
      const Decision early = run.decided();
      ASSERT_EQ(early.legality, Legality::illegal);
      EXPECT_EQ(early.violations.at(0).kind, Kind::not_linearizable);
    }
  }
}

// Each thread starts a call, has it take effect and ends it, at moments of its own.
std::vector<Operation> counter_calls(std::uint32_t threads, bool is_reference_count, Bits& value) {
  std::vector<Operation> calls;
  std::vector<Operation> open(threads);
  std::vector<std::uint32_t> phases(threads);
  for (std::uint64_t time = 1;
       calls.size() < 20'000 || std::ranges::any_of(phases, [](auto it) { return it % 3 != 0; });
       ++time) {
    const std::uint64_t thread = mix(4, time) % threads;
    Operation& call = open[thread];
    if (calls.size() >= 20'000 && phases[thread] % 3 == 0) continue;
    const std::uint32_t phase = phases[thread]++;
    if (phase % 3 == 0) {
      const bool rises = is_reference_count ? phase % 2 == 0 : mix(5, time) % 2 == 0;
      call = {.thread = thread, .op = rises ? Op::add : Op::sub, .operand = 1, .start = time};
    } else if (phase % 3 == 1) {
      call.returned = std::exchange(value, oracle::apply(Format::u32, call.op, value, 1, 0));
    } else {
      call.end = time;
      calls.push_back(call);
    }
  }
  std::ranges::stable_sort(calls, {}, &Operation::thread);
  return calls;
}

TEST(LongHistories, OfACounterThatGoesUpAndDownAreDecided) {
  for (const bool is_reference_count : {false, true}) {
    Cell cell;
    std::vector<Operation> calls = counter_calls(64, is_reference_count, cell.final);
    cell.operations = calls;
    EXPECT_EQ(decide(cell).legality, Legality::ok);

    // The values still add up, but two calls from far apart have swapped their times.
    const auto [low, high] = std::ranges::minmax_element(
        calls, {}, [](const Operation& call) { return static_cast<std::int32_t>(call.returned); });
    std::swap(low->returned, high->returned);
    std::swap(low->op, high->op);
    EXPECT_NE(decide(cell).legality, Legality::ok);
  }
}

TEST(LongHistories, ShowOneLostUpdateUnderEveryCaveat) {
  for (const Returns returns : {Returns::old_value, Returns::new_value, Returns::none}) {
    LongRun run({Format::f32, Op::add, small_float}, returns, 5000);
    EXPECT_TRUE(run.decided(all_caveats).sensitive);
    run.calls.push_back(run.calls.back());
    const Decision decision = run.decided(all_caveats);
    ASSERT_EQ(decision.legality, Legality::illegal);
    EXPECT_EQ(decision.violations.at(0).kind, Kind::lost_update);
  }
}

TEST(LongHistories, WhoseValuesRecurNeedAWitnessOrNoOrder) {
  LongRun ordered({Format::u8, Op::add, small_number}, Returns::old_value, 5000);
  EXPECT_EQ(ordered.decided().legality, Legality::ok);
  ordered.calls[3000].commit = 1;
  EXPECT_NE(ordered.decided().legality, Legality::illegal);

  LongRun loose({Format::u8, Op::add, small_number}, Returns::old_value, long_calls);
  loose.forget_commits();
  for (Operation& call : loose.calls) call.start = 0;
  EXPECT_EQ(loose.decided().legality, Legality::ok);
  loose.calls[3000].returned ^= 1;
  EXPECT_EQ(loose.decided().legality, Legality::illegal);
}

}  // namespace
}  // namespace atomcheck::judge
