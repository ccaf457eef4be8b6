// The cases that every campaign runs, whatever its budget.

#include <algorithm>
#include <array>

#include "generate/assemble.h"
#include "generate/cases.h"
#include "generate/values.h"
#include "oracle/oracle.h"

namespace atomcheck::generate {
namespace {

constexpr std::size_t racing_values = 8;

// Random values may hide a fault, so each of these shapes gets several sets.
constexpr int draws_per_shape = 4;

// Collects admissible cases on one cell.
class Batch {
 public:
  Batch(const Domain& domain, std::uint64_t seed) : domain_(domain), rng_(rc::Random(seed)) {}

  // The values are one lane's. Every cas expects `expected`.
  void add(const Shape& shape, Bits initial, std::initializer_list<Bits> operands, Bits expected) {
    const Format format = domain_.semantics.format;
    CellPlan plan{.initial = in_every_lane(format, initial)};
    if (domain_.semantics.op != Op::cas) expected = 0;
    for (const Bits operand : operands) {
      plan.calls.push_back({in_every_lane(format, operand), in_every_lane(format, expected)});
    }
    if (!is_admissible(domain_.semantics, plan.initial, plan.calls)) return;
    cases_.push_back(assemble_on_one_cell(rng_, domain_, shape, plan));
  }

  // Two compare-and-swaps, of which the second hits only after the first.
  void add_chain(const Shape& shape, Bits first, Bits second, Bits third) {
    const CellPlan plan{first, {{second, first}, {third, second}}};
    cases_.push_back(assemble_on_one_cell(rng_, domain_, shape, plan));
  }

  void add(const Shape& shape) { cases_.push_back(assemble(rng_, domain_, shape)); }

  std::vector<Case> take() { return std::move(cases_); }

 private:
  const Domain& domain_;
  Random rng_;
  std::vector<Case> cases_;
};

// Threads side by side in a warp race on every GPU, and Pascal runs them in lock step.
Shape lanes_of_one_warp(const Domain& domain, std::uint32_t callers) {
  const bool free = domain.block_size == 0 && domain.semantics.collective == Collective::none;
  return free ? Shape{1, callers} : independent_callers(domain, callers);
}

void add_pairs(Batch& batch, const Domain& domain, std::span<const Bits> values) {
  const Shape apart = independent_callers(domain, 2);
  for (const Bits initial : values) {
    for (std::size_t first = 0; first < values.size(); ++first) {
      for (std::size_t second = first; second < values.size(); ++second) {
        batch.add(domain.has_witness ? apart : lanes_of_one_warp(domain, 2), initial,
                  {values[first], values[second]}, initial);
      }
      batch.add(lanes_of_one_warp(domain, 2), initial, {values[first], values[1]}, initial);
    }
  }
}

void add_triples(Batch& batch, const Domain& domain) {
  const Format lane = lane_format(domain.semantics.format);
  const auto number = [&](int value) {
    return lane == Format::boolean ? value % 2 : oracle::from_scaled(lane, value);
  };
  for (const Shape& shape : {independent_callers(domain, 3), lanes_of_one_warp(domain, 3)}) {
    batch.add(shape, number(4), {number(2), number(3), number(5)}, number(4));
    if (domain.semantics.op == Op::cas) batch.add_chain(shape, 0, number(1), number(2));
    if (!is_float(lane)) continue;
    // One at a time these are absorbed; added to each other first, they count.
    const Bits large = oracle::from_scaled(lane, 3, static_cast<int>(facts(lane).fraction_bits));
    batch.add(shape, large, {number(1), number(1), number(1)}, large);
  }
}

// Half of the first value and half of an operand make a third, on either side of the other operand.
void add_torn_reads(Batch& batch, const Domain& domain) {
  const Format lane = lane_format(domain.semantics.format);
  if (bytes_of(lane) == 1) return;
  const Bits base = is_float(lane) ? oracle::from_scaled(lane, 1) : 0;
  const auto value = [&](Bits high, Bits low) { return base + (high << width_of(lane) / 2) + low; };
  const Shape apart = independent_callers(domain, 2);
  for (const Bits high : {1, 2}) {
    std::array<Bits, 3> lows{1, 2, 3};
    do {
      const Bits initial = value(high, lows[0]);
      batch.add(apart, initial, {value(3 - high, lows[1]), value(3 - high, lows[2])}, initial);
    } while (std::ranges::next_permutation(lows).found);
  }
}

// A collective's scratch memory must suit every warp, and be free before the next call needs it.
void add_calls_in_a_row(Batch& batch, const Domain& domain) {
  if (domain.semantics.collective == Collective::none) return;
  for (int draw = 0; draw < draws_per_shape; ++draw) {
    for (const std::uint32_t rounds : {2, 2, 3})
      batch.add(one_block(domain, 2 * warp_size, rounds));
    batch.add(one_block(domain, draw % 2 == 0 ? max_threads_per_block : 4 * warp_size, 1));
  }
}

void add_neighbours(Batch& batch, const Domain& domain) {
  Shape shape = independent_callers(domain, 2);
  shape.cells = 2;
  shape.spread = Spread::striped;
  shape.two_callers = true;
  for (int repeat = 0; repeat < 24; ++repeat) {
    shape.bystander = repeat % 2 == 1;
    batch.add(shape);
  }
}

}  // namespace

std::vector<Case> special_solos(const Domain& domain, std::uint64_t seed) {
  const std::vector<Bits>& values = special_values(lane_format(domain.semantics.format));
  const Shape alone = independent_callers(domain, 1);
  Batch batch(domain, seed);
  for (const Bits initial : values) {
    for (const Bits operand : values) {
      batch.add(alone, initial, {operand}, initial);
      if (domain.semantics.op != Op::cas) continue;
      batch.add(alone, initial, {operand == values[1] ? values[0] : values[1]}, operand);
    }
  }
  return batch.take();
}

std::vector<Case> byte_solos(const Domain& domain, Bits old, std::uint64_t seed) {
  const Bits last = domain.semantics.format == Format::boolean ? 1 : 255;
  const bool is_cas = domain.semantics.op == Op::cas;
  Random rng{rc::Random(seed + old)};
  std::vector<Case> solos;
  for (Bits value = 0; value <= last && old <= last; ++value) {
    const Arguments arguments = is_cas ? Arguments{value ^ last, value} : Arguments{value};
    if (!is_admissible(domain.semantics, old, {&arguments, 1})) continue;
    for (std::uint32_t index = 0; index < 4; ++index) {
      Case& input = solos.emplace_back(Case{.space = domain.space, .count = 4});
      for (std::uint32_t byte = 0; byte < 4; ++byte) {
        input.initial.push_back(
            static_cast<std::uint8_t>(byte == index ? old : neighbour_value(rng, domain)));
      }
      input.calls = {
          {.index = index, .operand = arguments.operand, .expected = arguments.expected}};
    }
  }
  return solos;
}

std::vector<Case> special_races(const Domain& domain, std::uint64_t seed) {
  const std::vector<Bits>& values = special_values(lane_format(domain.semantics.format));
  Batch batch(domain, seed);
  add_triples(batch, domain);
  add_neighbours(batch, domain);
  add_pairs(batch, domain, std::span(values).first(std::min(values.size(), racing_values)));
  add_torn_reads(batch, domain);
  add_calls_in_a_row(batch, domain);
  return batch.take();
}

}  // namespace atomcheck::generate
