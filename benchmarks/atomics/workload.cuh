// The calls that are timed: which cell each thread aims at, and with what operand.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "reference.cuh"

inline constexpr int block_threads = 256;
inline constexpr int most_shared_cells = 256;

enum class Aim { random, shuffled, in_order, zipf };

// `returning` stores each old value. In `shared` each block has bins of its own in shared memory.
enum class Mode { returning, discarding, shared };

struct Shape {
  const char* name;
  Mode mode;
  int calls;
  int cells;  // in shared memory, those of one block
  Aim aim;
  int run = 1;  // so many calls in a row go to one cell
  int row = 1;  // so many calls in a row go to consecutive cells
  int calls_per_thread = 1;

  int blocks() const { return calls / (calls_per_thread * block_threads); }
  int all_cells() const { return mode == Mode::shared ? blocks() * cells : cells; }
};

// clang-format off
inline constexpr Shape shapes[] = {
    {"25600/1",            Mode::returning,  25600,   1,       Aim::random},
    {"25600/32",           Mode::returning,  25600,   32,      Aim::random},
    {"1M/1024",            Mode::returning,  1 << 20, 1024,    Aim::random},
    {"4M/4M",              Mode::returning,  4 << 20, 4 << 20, Aim::shuffled},
    {"4M/4M in order",     Mode::returning,  4 << 20, 4 << 20, Aim::in_order},
    {"runs of 8",          Mode::discarding, 1 << 20, 1 << 17, Aim::in_order, 8},
    {"runs of 100",        Mode::discarding, 1 << 20, 10486,   Aim::in_order, 100},
    {"runs of 1000",       Mode::discarding, 1 << 20, 1049,    Aim::in_order, 1000},
    {"Zipf",               Mode::discarding, 1 << 18, 100000,  Aim::zipf},
    {"Zipf rows of 128",   Mode::discarding, 1 << 20, 1 << 20, Aim::zipf,     1, 128},
    {"uniform",            Mode::discarding, 1 << 20, 1 << 14, Aim::random},
    {"distinct",           Mode::discarding, 4 << 20, 4 << 20, Aim::shuffled},
    {"distinct rows of 8", Mode::discarding, 4 << 20, 4 << 20, Aim::shuffled, 1, 8},
    {"distinct in order",  Mode::discarding, 4 << 20, 4 << 20, Aim::in_order},
    {"shared 256",         Mode::shared,     1 << 20, 256,     Aim::random},
    {"shared 256 x16",     Mode::shared,     4 << 20, 256,     Aim::random,   1, 1, 16},
    {"shared Zipf",        Mode::shared,     1 << 20, 256,     Aim::zipf},
    {"shared 16",          Mode::shared,     1 << 20, 16,      Aim::random},
    {"shared 2",           Mode::shared,     1 << 20, 2,       Aim::random},
    {"shared runs of 100", Mode::shared,     1 << 20, 256,     Aim::in_order, 100},
};
// clang-format on

// Zipf's law with exponent 1, and the hottest row first.
inline std::discrete_distribution<int> zipf_over(int rows) {
  std::vector<double> weights(rows);
  for (int row = 0; row < rows; ++row) weights[row] = 1.0 / (row + 1);
  return {weights.begin(), weights.end()};
}

inline std::vector<int> draw_targets(const Shape& shape, std::mt19937& random) {
  const int stretch = shape.run * shape.row;
  const int row_count = shape.cells / shape.row;
  auto zipf = zipf_over(shape.aim == Aim::zipf ? row_count : 1);
  std::vector<int> rows(shape.calls / stretch + (shape.calls % stretch != 0));
  std::iota(rows.begin(), rows.end(), 0);
  if (shape.aim == Aim::shuffled) std::shuffle(rows.begin(), rows.end(), random);
  for (int& row : rows) {
    if (shape.aim == Aim::random) row = static_cast<int>(random() % row_count);
    if (shape.aim == Aim::zipf) row = zipf(random);
  }
  std::vector<int> targets(shape.calls);
  for (int call = 0; call < shape.calls; ++call) {
    targets[call] = rows[call / stretch] % row_count * shape.row + call % shape.row;
    if (shape.mode == Mode::shared)
      targets[call] += call / (shape.calls / shape.blocks()) * shape.cells;
  }
  return targets;
}

template <Op op, class T>
T initial_value() {
  if (op == Op::min) return from_double<T>(127);
  if (op == Op::max) return from_double<T>(-127);
  return from_double<T>(op == Op::mul ? 1 : 0);
}

// Sums and products wander instead of growing. Were they to overflow or to absorb their operands,
// the calls would change nothing, and a contender that skips such calls would look too good.
template <Op op, class T>
T draw_operand(std::mt19937& random) {
  const double unit = std::uniform_real_distribution<double>(-1, 1)(random);
  if (op == Op::min || op == Op::max) return from_double<T>(126 * unit);
  if (std::is_integral_v<T>) return from_double<T>(2 * std::floor(63 * unit) + 1);
  return from_double<T>(op == Op::mul ? std::exp2(unit / 32) : unit);
}

template <Op op, class T>
std::vector<T> draw_operands(const Shape& shape, std::mt19937& random) {
  std::vector<T> operands(shape.calls);
  for (T& operand : operands) operand = draw_operand<op, T>(random);
  return operands;
}

// Operands whose result is the same in any order and grouping, even in 16 bits: on each cell,
// evenly spread calls add 1 or double it, and the rest are neutral.
template <Op op, class T>
std::vector<T> exact_operands(const Shape& shape, const std::vector<int>& targets,
                              std::vector<T> operands) {
  if (op == Op::min || op == Op::max || std::is_integral_v<T>) return operands;
  const int effective_calls = op == Op::mul ? 10 : 200;
  std::vector<int> calls_on(shape.all_cells());
  for (const int target : targets) ++calls_on[target];
  std::vector<int> calls_so_far(shape.all_cells());
  for (int call = 0; call < shape.calls; ++call) {
    const int stride = calls_on[targets[call]] / effective_calls + 1;
    const bool effective = calls_so_far[targets[call]]++ % stride == 0;
    operands[call] = from_double<T>((op == Op::mul) + effective);
  }
  return operands;
}

template <Op op, class T>
std::vector<T> final_values(const Shape& shape, const std::vector<int>& targets,
                            const std::vector<T>& operands) {
  std::vector<T> cells(shape.all_cells(), initial_value<op, T>());
  for (int call = 0; call < shape.calls; ++call) {
    cells[targets[call]] = reference<op>(cells[targets[call]], operands[call]);
  }
  return cells;
}

template <Op op, class T>
struct Workload {
  Workload(const Shape& shape, const std::vector<int>& targets, std::mt19937& random)
      : shape(shape), targets(targets), operands(draw_operands<op, T>(shape, random)) {}

  const Shape& shape;
  const std::vector<int>& targets;
  std::vector<T> operands;
  std::vector<T> exact = exact_operands<op>(shape, targets, operands);
  std::vector<T> exact_result = final_values<op>(shape, targets, exact);
};
