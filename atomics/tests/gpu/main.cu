// Checks every function on cells of the type CELL against the host model, on a real GPU. Beside the
// harness's ground this covers fetch_update, mixed operations in a warp, and odd block shapes.
#include <algorithm>
#include <cstdio>
#include <map>
#include <random>

#include "launch.cuh"

namespace {

using T = CELL;
using Cells = std::vector<Cell<T>>;
using Calls = std::vector<Call<T>>;

std::mt19937_64 random_bits(1);
int checks = 0;
int failures = 0;

void expect(bool holds, const char* what, Op op, const Launch& launch) {
  ++checks;
  if (holds) return;
  ++failures;
  std::printf("FAILED %s: op %d, level %d, %s memory, %d threads\n", what, static_cast<int>(op),
              static_cast<int>(launch.level), launch.shared ? "shared" : "global",
              launch.threads());
}

// Zeros, subnormals, infinities, NaNs and integer limits all lie just beside a run of high bits.
template <class Value>
Value edgy_value() {
  if constexpr (is_pair<Value>) {
    return Value{edgy_value<decltype(Value::x)>(), edgy_value<decltype(Value::x)>()};
  } else {
    constexpr int width = 8 * sizeof(Value);
    constexpr std::uint64_t sign = std::uint64_t{1} << (width - 1);
    const std::uint64_t near = random_bits() % 5 - 2 + random_bits() % 2 * sign;
    const int run = random_bits() % std::min(width, 13);
    switch (random_bits() % 5) {
      case 0: return with_bits<Value>(random_bits());
      case 1: return with_bits<Value>(near);
      case 2: return with_bits<Value>(near + sign - (sign >> run));
      case 3: return with_bits<Value>((random_bits() & ((sign >> run) - 1)) | (near & sign));
      default: return with_bits<Value>(near + ((24 + random_bits() % 4) * (sign >> 7) >> 1));
    }
  }
}

// Keeps a cell finite and changing, so that a lost update shows.
T lively_value(Op op) {
  const double unit = std::uniform_real_distribution<double>(-1, 1)(random_bits);
  if (std::is_integral_v<T>) return with_bits<T>(random_bits() | (op == Op::mul));
  return from_double<T>(op == Op::mul || op == Op::div ? std::exp2(unit / 16) : unit);
}

void test_single_calls(Op op, const Launch& launch) {
  Cells initial(max_shared_cells);
  Calls calls;
  for (Cell<T>& cell : initial) cell.value = edgy_value<T>();
  for (int cell = 0; cell < max_shared_cells; ++cell) {
    const T expected = random_bits() % 2 ? initial[cell].value : edgy_value<T>();
    if (random_bits() % 4 != 0) calls.push_back({op, cell, edgy_value<T>(), expected});
  }
  const Cells final = run(launch, initial, calls);

  std::vector<bool> targeted(initial.size());
  bool right = true;
  for (const Call<T>& call : calls) {
    const T old = initial[call.cell].value;
    const T wanted = model(op, old, call.operand, call.expected);
    const T stored = final[call.cell].value;
    right &= op >= Op::exchange ? bits_of(stored) == bits_of(wanted)
                                : class_of(stored) == class_of(wanted);
    right &= bits_of(call.returned) == bits_of(old);
    targeted[call.cell] = true;
  }
  for (std::size_t cell = 0; cell < initial.size(); ++cell) {
    right &= targeted[cell] || bits_of(final[cell].value) == bits_of(initial[cell].value);
  }
  expect(right, "single calls", op, launch);
}

// Every value that a cell took must be returned by exactly one call, or be its final value.
bool balances(const Cells& initial, const Calls& calls, const Cells& final) {
  std::map<std::pair<int, std::uint64_t>, int> surplus;
  for (std::size_t cell = 0; cell < initial.size(); ++cell) {
    ++surplus[{cell, class_of(initial[cell].value)}];
    --surplus[{cell, class_of(final[cell].value)}];
  }
  for (const Call<T>& call : calls) {
    if (call.cell < 0) continue;
    ++surplus[{call.cell, class_of(model(call.op, call.returned, call.operand, call.expected))}];
    --surplus[{call.cell, class_of(call.returned)}];
  }
  return std::all_of(surplus.begin(), surplus.end(), [](auto entry) { return entry.second == 0; });
}

enum class Mix { uniform, divergent, edge_values };

void test_contention(Op op, const Launch& launch, int cell_count, Mix mix) {
  const Cells initial(cell_count, {from_double<T>(1)});
  Calls calls(2 * launch.threads());
  for (Call<T>& call : calls) {
    const int cell = random_bits() % cell_count;
    call = {op, cell, mix == Mix::edge_values ? edgy_value<T>() : lively_value(op),
            initial[0].value};
    if (mix == Mix::divergent && random_bits() % 4 == 0) call.cell = -1;
    if (mix == Mix::divergent && random_bits() % 4 == 0) call = {Op::exchange, cell, call.operand};
  }
  const Cells final = run(launch, initial, calls);
  expect(balances(initial, calls, final), "contention", op, launch);
}

// Floats get operands that are exact in any grouping: a few count, the rest are neutral.
T block_operand(Op op, bool counts) {
  const bool rounds = !std::is_integral_v<T> && (op == Op::add || op == Op::sub || op == Op::mul);
  if (rounds) return from_double<T>((op == Op::mul) + counts);
  return counts ? edgy_value<T>() : lively_value(op);
}

void test_block(Op op, const Launch& launch, bool one_cell_per_round) {
  constexpr int rounds = 3;
  Cells wanted(rounds, {from_double<T>(1)});
  const Cells initial = wanted;
  Calls calls;
  for (int round = 0; round < rounds; ++round) {
    for (int thread = 0; thread < launch.threads(); ++thread) {
      const int cell = one_cell_per_round ? round : random_bits() % rounds;
      const bool counts = thread + 1 == launch.threads() || random_bits() % launch.threads() < 3;
      calls.push_back({op, cell, block_operand(op, counts)});
      wanted[cell].value = model(op, wanted[cell].value, calls.back().operand);
    }
  }
  const Cells final = run(launch, initial, calls);
  const auto same = [](Cell<T> a, Cell<T> b) { return class_of(a.value) == class_of(b.value); };
  expect(std::equal(final.begin(), final.end(), wanted.begin(), same), "reduction", op, launch);
}

void test_fetches(Op op, Level level, bool shared) {
  const bool exact = op != Op::add_with_caveat;
  for (int i = 0; exact && i < 8; ++i) test_single_calls(op, {level, shared, 1, dim3(256)});
  for (const dim3 block : {dim3(256), dim3(7, 5, 3)}) {
    const Launch launch{level, shared, shared ? 1 : 6, block};
    for (const int cell_count : {1, 3, 40}) {
      test_contention(op, launch, cell_count, Mix::uniform);
      test_contention(op, launch, cell_count, Mix::divergent);
      if (exact) test_contention(op, launch, cell_count, Mix::edge_values);
    }
  }
}

void test_reductions(Op op, bool shared) {
  for (const dim3 block : {dim3(1), dim3(31), dim3(33), dim3(7, 5, 3), dim3(32, 32)}) {
    const Launch launch{Level::block, shared, shared ? 1 : 5, block};
    test_block(op, launch, true);
    test_block(op, launch, false);
  }
}

}  // namespace

int main() try {
  for (int number = 0; number <= static_cast<int>(Op::add_with_caveat); ++number) {
    const Op op = static_cast<Op>(number);
    if (!has<T>(op)) continue;
    for (const bool shared : {false, true}) {
      test_fetches(op, Level::thread, shared);
      test_fetches(op, Level::warp, shared);
      if (op < Op::div) test_reductions(op, shared);
    }
  }
  std::printf("%d checks, %d failed\n", checks, failures);
  return failures != 0;
} catch (const std::exception& error) {
  std::printf("FAILED: %s\n", error.what());
  return 1;
}
