// Times the oracle's two paths and the judge. Fails if a verdict is wrong.
#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>
#include <limits>
#include <vector>

#include "judge/cell.h"
#include "judge/judge.h"
#include "model/names.h"
#include "oracle/oracle.h"
#include "support/hash.h"

namespace atomcheck {
namespace {

using judge::Legality;

// The least processor time of five runs.
template <typename Work>
double seconds_for(Work work) {
  double least = std::numeric_limits<double>::infinity();
  for (int run = 0; run < 5; ++run) {
    const std::clock_t start = std::clock();
    work();
    least = std::min(least, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  }
  return least;
}

double millions_a_second(decltype(oracle::apply)& path, Format format, Op op, int calls) {
  const double seconds = seconds_for([&] {
    for (int call = 0; call < calls; ++call) {
      path(format, op, mix(1, call) & mask_of(format), mix(2, call) & mask_of(format), 0,
           NanRule::ignore);
    }
  });
  return calls / seconds / 1e6;
}

void time_oracle() {
  fmt::print("oracle, on random bits: millions of calls a second\n");
  for (const Format format : {Format::f16, Format::f32, Format::f64, Format::u32}) {
    for (const Op op : {Op::add, Op::mul, Op::div}) {
      fmt::print("  {} {}  fast {:6.1f}  exact {:5.2f}\n", name_of(format), name_of(op),
                 millions_a_second(oracle::apply, format, op, 2'000'000),
                 millions_a_second(oracle::apply_exact, format, op, 50'000));
    }
  }
}

// Ten calls from each thread, each overlapping many others, listed thread by thread.
struct Trace {
  Trace(Op op, std::uint32_t count) : calls(count) {
    const std::uint32_t threads = count / 10;
    for (std::uint32_t step = 0; step < count; ++step) {
      const std::uint32_t thread = step % threads * std::uint64_t{7919} % threads;
      const Bits operand = op == Op::add ? 1 + mix(3, step) % 100 : step + mix(3, step) % 1000;
      calls[thread * 10 + step / threads] = {.thread = thread,
                                             .op = op,
                                             .operand = operand,
                                             .returned = final,
                                             .start = threads + step - mix(4, step) % (threads / 2),
                                             .end = threads + step + mix(5, step) % (threads / 2)};
      final = oracle::apply(Format::u32, op, final, operand);
    }
  }

  // Some thread's last call then starts only after every other has ended.
  void break_real_time_order() {
    const auto last_calls_start = std::ranges::max(calls, {}, &judge::Operation::end).end + 1;
    calls[9].start = calls[9].end = last_calls_start;
  }

  std::vector<judge::Operation> calls;
  Bits final = 0;
};

bool time_traces() {
  bool right = true;
  fmt::print("one u32 cell: ms for 100,000 and for 1,000,000 calls\n");
  for (const Op op : {Op::add, Op::max}) {
    for (const Legality wanted : {Legality::ok, Legality::illegal}) {
      const auto milliseconds = [&](std::uint32_t count) {
        Trace trace(op, count);
        if (wanted == Legality::illegal) trace.break_real_time_order();
        const judge::Cell cell{
            .format = Format::u32, .final = trace.final, .operations = trace.calls};
        return 1e3 * seconds_for([&] { right = judge::decide(cell).legality == wanted && right; });
      };
      // In turns, so that a slow spell of the machine does not fall on one size alone.
      double small = std::numeric_limits<double>::infinity();
      double large = small;
      for (int turn = 0; turn < 3; ++turn) {
        small = std::min(small, milliseconds(100'000));
        large = std::min(large, milliseconds(1'000'000));
      }
      fmt::print("  {} {:12} {:6.1f} {:6.1f}  ({:.1f} times)\n", name_of(op),
                 wanted == Legality::ok ? "valid" : "out of order", small, large, large / small);
    }
  }
  return right;
}

// Each thread adds 1 to a float once.
bool time_cases(std::uint32_t threads, std::uint32_t cells, int repeats) {
  const Semantics semantics{.format = Format::f32};
  Case input{.initial = std::vector<std::uint8_t>(4 * cells), .count = cells};
  History history{.final = input.initial};
  const Bits one = oracle::from_scaled(Format::f32, 1);
  for (std::uint32_t thread = 0; thread < threads; ++thread) {
    const std::uint32_t index = thread % cells;
    const Bits old = load(history.final, 4 * index, Format::f32);
    input.calls.push_back({.thread = thread, .index = index, .operand = one});
    history.records.push_back({.returned = old});
    store(history.final, 4 * index, Format::f32, oracle::apply(Format::f32, Op::add, old, one));
  }
  bool right = true;
  const double seconds = seconds_for([&] {
    for (int repeat = 0; repeat < repeats; ++repeat) {
      const judge::Judgement judgement = judge::judge(semantics, {all_caveats}, input, history);
      right = right && judgement.violations.empty() && !judgement.undecided;
    }
  });
  fmt::print("  {:7} calls on {:7} cells  {:5.1f}\n", threads, cells,
             threads / seconds * repeats / 1e6);
  return right;
}

// Rounded sums that return nothing, and a final value that is near, but that no order is seen to
// give.
bool time_undecided() {
  std::vector<judge::Operation> calls(30);
  for (std::uint32_t call = 0; call < calls.size(); ++call) {
    calls[call] = {.thread = call, .operand = oracle::from_scaled(Format::f16, 1025 + call, -10)};
  }
  const judge::Cell cell{Format::f16, Returns::none, 0, oracle::from_scaled(Format::f16, 493, -4),
                         calls};
  Legality legality = Legality::ok;
  const double seconds = seconds_for([&] { legality = judge::decide(cell).legality; });
  fmt::print("a search that spends its budget: {:.1f} ms\n", 1e3 * seconds);
  return legality == Legality::unknown;
}

}  // namespace
}  // namespace atomcheck

int main() {  // NOLINT(bugprone-exception-escape)
  // Every run then pays for fresh pages, as a new process does; otherwise only the large ones do.
  mallopt(M_MMAP_THRESHOLD, 128 * 1024);
  atomcheck::time_oracle();
  bool right = atomcheck::time_traces();
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  fmt::print("peak memory so far: {} MB\n", usage.ru_maxrss / 1000);

  fmt::print("whole cases of f32 add: millions of calls a second\n");
  right = atomcheck::time_cases(1, 1, 100'000) && right;
  right = atomcheck::time_cases(1'000'000, 1'000'000, 1) && right;
  right = atomcheck::time_cases(1'000'000, 1'000, 1) && right;
  right = atomcheck::time_undecided() && right;
  if (!right) fmt::print("a verdict was wrong\n");
  return right ? 0 : 1;
}
