// The cases that every campaign runs, whatever its budget.

#include <algorithm>
#include <array>
#include <functional>

#include "generate/assemble.h"
#include "generate/cases.h"
#include "generate/values.h"
#include "oracle/cell.h"
#include "oracle/oracle.h"

namespace atomcheck::generate {
namespace {

constexpr std::size_t racing_values = 8;

// Random values may hide a fault, so each of these shapes gets several sets.
constexpr int draws_per_shape = 4;

// A value for each field of a cell or an operand, by the field's format.
using Pick = std::function<Bits(Format)>;

Pick special_pick(std::size_t index) {
  return [=](Format lane) { return special_values(lane)[index % special_values(lane).size()]; };
}

Pick number_pick(int number) {
  return [=](Format lane) { return oracle::from_scaled(lane, number); };
}

std::size_t count_special_values(const Semantics& semantics) {
  std::size_t count = 0;
  for (const Fields& fields : {cell_fields(semantics), operand_fields(semantics)}) {
    for (const Field& field : fields) count = std::max(count, special_values(field.format).size());
  }
  return count;
}

CellBits picked(const Fields& fields, const Pick& pick) {
  return fields.filled([&](const Field& field) { return pick(field.format); });
}

// Collects admissible cases on one cell.
class Batch {
 public:
  Batch(const Domain& domain, std::uint64_t seed) : domain_(domain), rng_(rc::Random(seed)) {}

  // Every cas expects `expected`.
  void add(const Shape& shape, const Pick& initial, std::initializer_list<Pick> operands,
           const Pick& expected) {
    const Fields cell = cell_fields(domain_.semantics);
    CellPlan plan{.initial = picked(cell, initial)};
    for (const Pick& operand : operands) {
      plan.calls.push_back({picked(operand_fields(domain_.semantics), operand),
                            domain_.semantics.op == Op::cas ? picked(cell, expected) : 0});
    }
    add(shape, plan);
  }

  void add(const Shape& shape, const CellPlan& plan) {
    if (!is_admissible(domain_.semantics, plan.initial, plan.calls)) return;
    cases_.push_back(assemble_on_one_cell(rng_, domain_, shape, plan));
  }

  // Two compare-and-swaps, of which the second hits only after the first.
  void add_chain(const Shape& shape) {
    const Field first = cell_fields(domain_.semantics)[0];
    const Bits second = oracle::from_scaled(first.format, 1);
    const Bits third = oracle::from_scaled(first.format, 2);
    const CellPlan plan{0, {{second, 0}, {third, second}}};
    cases_.push_back(assemble_on_one_cell(rng_, domain_, shape, plan));
  }

  // The plan's first call, against a rival that makes its other two in turn, again and again.
  void add_alternating(const CellPlan& plan) {
    constexpr std::uint32_t rival_calls = 16;
    if (!is_admissible(domain_.semantics, plan.initial, plan.calls)) return;
    Case input = assemble_on_one_cell(rng_, domain_, independent_callers(domain_, 2),
                                      {plan.initial, {plan.calls[0], plan.calls[1]}});
    Call rival = input.calls.back();
    input.calls.pop_back();
    input.calls.front().operand = plan.calls[0].operand;
    input.calls.front().expected = plan.calls[0].expected;
    for (rival.round = 0; rival.round < rival_calls; ++rival.round) {
      rival.operand = plan.calls[1 + rival.round % 2].operand;
      rival.expected = plan.calls[1 + rival.round % 2].expected;
      input.calls.push_back(rival);
    }
    cases_.push_back(std::move(input));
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

void add_pairs(Batch& batch, const Domain& domain) {
  const std::size_t values = std::min(count_special_values(domain.semantics), racing_values);
  const Shape apart = independent_callers(domain, 2);
  for (std::size_t start = 0; start < values; ++start) {
    const Pick initial = special_pick(start);
    for (std::size_t first = 0; first < values; ++first) {
      for (std::size_t second = first; second < values; ++second) {
        batch.add(domain.has_witness ? apart : lanes_of_one_warp(domain, 2), initial,
                  {special_pick(first), special_pick(second)}, initial);
      }
      batch.add(lanes_of_one_warp(domain, 2), initial, {special_pick(first), special_pick(1)},
                initial);
    }
  }
}

void add_triples(Batch& batch, const Domain& domain) {
  const Pick one = number_pick(1);
  // One at a time, ones are absorbed by this; added to each other first, they count.
  const Pick large = [](Format lane) {
    return oracle::from_scaled(lane, 3, static_cast<int>(facts(lane).fraction_bits));
  };
  for (const Shape& shape : {independent_callers(domain, 3), lanes_of_one_warp(domain, 3)}) {
    batch.add(shape, number_pick(4), {number_pick(2), number_pick(3), number_pick(5)},
              number_pick(4));
    if (domain.semantics.op == Op::cas) batch.add_chain(shape);
    if (cell_fields(domain.semantics).has_floats()) batch.add(shape, large, {one, one, one}, large);
  }
}

// A call that reads its cell twice is fooled if the cell changes and changes back: the ABA problem.
void add_changes_that_are_undone(Batch& batch, const Domain& domain) {
  const Semantics& semantics = domain.semantics;
  if (semantics.collective != Collective::none || !domain.has_witness) return;
  const auto operand = [&](int number) { return number_in(operand_fields(semantics), number); };
  const CellBits start = number_in(cell_fields(semantics), 5);
  const CellBits expected = semantics.op == Op::cas ? start : 0;
  for (const auto& [there, back] : {std::pair(2, -2), {-1, -1}, {2, 5}}) {
    if (!oracle::is_defined(semantics, start, operand(there))) continue;
    const CellBits away = oracle::apply(semantics, start, operand(there), expected);
    const CellBits expected_back = semantics.op == Op::cas ? away : 0;
    if (away == start || oracle::apply(semantics, away, operand(back), expected_back) != start)
      continue;
    return batch.add_alternating(
        {start,
         {{operand(3), expected}, {operand(there), expected}, {operand(back), expected_back}}});
  }
}

// A NaN may replace a running minimum or maximum, and then be replaced by any number.
void add_nan_between_numbers(Batch& batch, const Domain& domain) {
  if (!is_float(domain.semantics.format) || !is_min_or_max(domain.semantics.op)) return;
  for (const bool is_negative : {false, true}) {
    const Pick nan = [=](Format lane) {
      return quiet_nan(lane) | (is_negative ? sign_bit(lane) : 0);
    };
    for (const auto& [first, last] : {std::pair(5, 2), {2, 5}, {-5, -2}, {-2, -5}}) {
      batch.add(independent_callers(domain, 2), number_pick(first), {nan, number_pick(last)},
                number_pick(first));
    }
  }
}

// Half of the first value and half of an operand make a third, on either side of the other operand.
void add_torn_reads(Batch& batch, const Domain& domain) {
  if (bytes_of(lane_format(domain.semantics.format)) == 1) return;
  const auto value = [](Bits high, Bits low) -> Pick {
    return [=](Format lane) {
      const Bits base = is_float(lane) ? oracle::from_scaled(lane, 1) : 0;
      return base + (high << width_of(lane) / 2) + low;
    };
  };
  const Shape apart = independent_callers(domain, 2);
  for (const Bits high : {1, 2}) {
    std::array<Bits, 3> lows{1, 2, 3};
    do {
      const Pick initial = value(high, lows[0]);
      batch.add(apart, initial, {value(3 - high, lows[1]), value(3 - high, lows[2])}, initial);
    } while (std::ranges::next_permutation(lows).found);
  }
}

// The same for a cell whose fields belong together, with the tear between the first and the rest.
void add_torn_fields(Batch& batch, const Domain& domain) {
  const Semantics& semantics = domain.semantics;
  if (has_lane_arithmetic(semantics) || cell_fields(semantics).size() == 1) return;
  const auto value = [](const Fields& fields, int first, int rest) {
    return fields.filled([&](const Field& field) {
      return oracle::from_scaled(field.format, field.offset == 0 ? first : rest);
    });
  };
  const Fields operand = operand_fields(semantics);
  std::array firsts{1, 2, 3};
  do {
    for (const auto& rests : {std::array{1, 2, 2}, {2, 1, 1}, {1, 2, 3}, {3, 2, 1}, {2, 2, 2}}) {
      CellPlan plan{value(cell_fields(semantics), firsts[0], rests[0])};
      for (const int call : {1, 2}) {
        plan.calls.push_back({value(operand, firsts[call], rests[call]),
                              semantics.op == Op::cas ? plan.initial : 0});
      }
      batch.add(independent_callers(domain, 2), plan);
    }
  } while (std::ranges::next_permutation(firsts).found);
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

// A collective that takes a lock must keep it until the last of its warps is done.
void add_rival_blocks(Batch& batch, const Domain& domain) {
  if (domain.semantics.collective == Collective::none || !allows_many_blocks(domain)) return;
  Shape rivals = one_block(domain, 2 * warp_size, 1);
  rivals.blocks = 2;
  for (int draw = 0; draw < 48; ++draw) batch.add(rivals);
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

// A short cut for an operand of zeros, or for a cell that stays as it is, may overlook a field.
void add_one_field_apart(Batch& batch, const Domain& domain) {
  const Fields operand = operand_fields(domain.semantics);
  if (operand.size() == 1) return;
  const bool is_cas = domain.semantics.op == Op::cas;
  for (const Field& odd : operand) {
    for (const auto& [own, rest] : {std::pair(3, 0), {0, 3}, {3, 1}, {3, 2}, {1, 2}}) {
      const CellBits initial = number_in(cell_fields(domain.semantics), 2);
      const CellBits value = operand.filled([&](const Field& field) {
        return oracle::from_scaled(field.format, field.offset == odd.offset ? own : rest);
      });
      batch.add(independent_callers(domain, 1),
                {initial, {is_cas ? Arguments{number_in(operand, 5), value} : Arguments{value}}});
    }
  }
}

}  // namespace

std::vector<Case> special_solos(const Domain& domain, std::uint64_t seed) {
  const std::size_t values = count_special_values(domain.semantics);
  const Shape alone = independent_callers(domain, 1);
  Batch batch(domain, seed);
  for (std::size_t start = 0; start < values; ++start) {
    const Pick initial = special_pick(start);
    for (std::size_t operand = 0; operand < values; ++operand) {
      batch.add(alone, initial, {special_pick(operand)}, initial);
      if (domain.semantics.op != Op::cas) continue;
      batch.add(alone, initial, {special_pick(operand == 1 ? 0 : 1)}, special_pick(operand));
    }
  }
  add_one_field_apart(batch, domain);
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
  Batch batch(domain, seed);
  add_triples(batch, domain);
  add_neighbours(batch, domain);
  add_pairs(batch, domain);
  add_changes_that_are_undone(batch, domain);
  add_nan_between_numbers(batch, domain);
  add_torn_reads(batch, domain);
  add_torn_fields(batch, domain);
  add_calls_in_a_row(batch, domain);
  add_rival_blocks(batch, domain);
  return batch.take();
}

}  // namespace atomcheck::generate
