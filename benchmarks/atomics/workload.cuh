// The calls that are timed: which cell each thread aims at, and with what operand.
#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "reference.cuh"

enum class Aim { random, shuffled, in_order };

struct Shape {
  const char* name;
  int calls;
  int cells;
  Aim aim;
};

inline constexpr int block_threads = 256;

inline constexpr Shape shapes[] = {
    {"25600/1", 25600, 1, Aim::random},
    {"25600/32", 25600, 32, Aim::random},
    {"1M/1024", 1 << 20, 1024, Aim::random},
    {"4M/4M", 4 << 20, 4 << 20, Aim::shuffled},
    {"4M/4M in order", 4 << 20, 4 << 20, Aim::in_order},
};

inline std::vector<int> draw_targets(const Shape& shape, std::mt19937& random) {
  std::vector<int> targets(shape.calls);
  std::iota(targets.begin(), targets.end(), 0);
  if (shape.aim == Aim::shuffled) std::shuffle(targets.begin(), targets.end(), random);
  if (shape.aim == Aim::random) {
    for (int& target : targets) target = static_cast<int>(random() % shape.cells);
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
  const int stride = shape.calls / shape.cells / effective_calls + 1;
  std::vector<int> calls_so_far(shape.cells);
  for (int call = 0; call < shape.calls; ++call) {
    const bool effective = calls_so_far[targets[call]]++ % stride == 0;
    operands[call] = from_double<T>((op == Op::mul) + effective);
  }
  return operands;
}

template <Op op, class T>
std::vector<T> final_values(const Shape& shape, const std::vector<int>& targets,
                            const std::vector<T>& operands) {
  std::vector<T> cells(shape.cells, initial_value<op, T>());
  for (int call = 0; call < shape.calls; ++call) {
    cells[targets[call]] = reference<op>(cells[targets[call]], operands[call]);
  }
  return cells;
}
