#include "generate/mutate.h"

#include <algorithm>

#include "generate/candidates.h"
#include "generate/plans.h"
#include "generate/values.h"
#include "support/error.h"

namespace atomcheck::generate {
namespace {

// The values of a busier cell were planned so that every order of its calls can be judged.
constexpr std::size_t most_free_calls = 4;
constexpr int most_mutation_attempts = 8;

class Mutation {
 public:
  Mutation(Random& rng, const Domain& domain, Case input)
      : rng_(rng), domain_(domain), format_(domain.semantics.format), input_(std::move(input)) {}

  Case apply() && {
    const unsigned roll = rng_.below(100U);
    if (roll < 55) {
      nudge_a_value();
    } else if (roll < 65) {
      plan_a_cell_anew();
    } else if (roll < 73) {
      change_a_neighbour();
    } else if (roll < 81) {
      move_the_cells();
    } else if (roll < 91) {
      add_a_rival();
    } else {
      drop_calls();
    }
    return std::move(input_);
  }

 private:
  bool is_collective() const { return domain_.semantics.collective != Collective::none; }

  // The subject's calls on the cell of some call.
  std::vector<Call*> calls_on_a_cell() {
    const std::uint32_t index = rng_.pick(input_.calls).index;
    std::vector<Call*> calls;
    for (Call& call : input_.calls) {
      if (call.index == index && call.role == Role::subject) calls.push_back(&call);
    }
    return calls;
  }

  CellBits cell(std::uint32_t index) const {
    return load(input_.initial, offset_of(input_, format_, index), format_);
  }

  void set_cell(std::uint32_t index, CellBits value) {
    store(input_.initial, offset_of(input_, format_, index), format_, value);
  }

  // Code that tests a part of a value compares it with a constant that is shifted down, or not.
  CellBits with_a_constant(CellBits value, unsigned size) {
    const CellBits constant = rng_.pick(domain_.constants);
    const unsigned shift = rng_.chance(50) ? 0 : 8 * rng_.below(size);
    CellBits bytes = 0;
    for (unsigned byte = 0; byte < 64; byte += 8) {
      if ((constant >> byte & 0xff) != 0) bytes |= CellBits{0xff} << byte;
    }
    return (value & ~(bytes << shift)) | constant << shift;
  }

  // `size` is in bytes.
  CellBits nudged(CellBits value, CellBits other, unsigned size) {
    if (format_ == Format::boolean && domain_.semantics.operand.empty()) return value ^ 1;
    const unsigned roll = rng_.below(100U);
    if (roll < 25) return value ^ CellBits{1} << rng_.below(8 * size);
    if (roll < 35) return value + rng_.below(9U) - 4;
    if (roll < 40) return other;
    if (roll < 50) return neighbour_value(rng_, domain_);
    if (roll < 75 && !domain_.constants.empty()) return with_a_constant(value, size);
    const CellBits flips = rng_.below(Bits{256});
    return value ^ flips << (8 * rng_.below(size));
  }

  CellBits nudged_cell(CellBits value, CellBits other) {
    const CellBits mask = format_ == Format::boolean ? 1 : cell_fields(domain_.semantics).mask();
    return nudged(value, other, bytes_of(format_)) & mask;
  }

  CellBits nudged_operand(CellBits value, CellBits other) {
    const Semantics& semantics = domain_.semantics;
    return nudged(value, other, operand_bytes(semantics)) & operand_fields(semantics).mask();
  }

  void nudge_a_value() {
    const std::vector<Call*> calls = calls_on_a_cell();
    if (calls.empty() || calls.size() > most_free_calls) return plan_a_cell_anew();
    Call& call = *rng_.pick(calls);
    const CellBits held = cell(call.index);
    if (rng_.chance(40)) {
      set_cell(call.index, nudged_cell(held, call.operand));
    } else {
      CellBits& value =
          domain_.semantics.op == Op::cas && rng_.chance(50) ? call.expected : call.operand;
      value = nudged_operand(value, held);
    }
  }

  void plan_a_cell_anew() {
    const std::vector<Call*> calls = calls_on_a_cell();
    if (calls.empty() || calls.size() > (is_collective() ? 64 : most_free_calls)) return;
    CellPlan plan = edge_plan(rng_, domain_, std::min(calls.size(), most_free_calls));
    pad(rng_, domain_.semantics, plan, calls.size());
    set_cell(calls[0]->index, plan.initial);
    for (std::size_t position = 0; position < calls.size(); ++position) {
      calls[position]->operand = plan.calls[position].operand;
      calls[position]->expected = plan.calls[position].expected;
    }
  }

  void change_a_neighbour() {
    const std::uint32_t index = rng_.pick(input_.calls).index + rng_.below(7U) - 3;
    const auto is_target = [&](const Call& call) {
      return call.index == index && call.role == Role::subject;
    };
    if (index >= input_.count || std::ranges::any_of(input_.calls, is_target)) return;
    set_cell(index, neighbour_value(rng_, domain_));
  }

  // The same calls on the same values, at other addresses.
  void move_the_cells() {
    const std::uint32_t distance = rng_.below(input_.count);
    const auto view = input_.initial.begin() + input_.view_offset;
    const std::uint32_t bytes = bytes_of(format_);
    std::rotate(view, view + (input_.count - distance) * bytes, view + input_.count * bytes);
    for (Call& call : input_.calls) call.index = (call.index + distance) % input_.count;
  }

  // One more call on a cell, from a new block where blocks may share it, or else a new warp.
  void add_a_rival() {
    const std::vector<Call*> calls = calls_on_a_cell();
    if (is_collective() || calls.empty() || calls.size() >= most_free_calls) return;
    Call rival = *rng_.pick(calls);
    rival.thread = input_.blocks * input_.threads_per_block;
    if (allows_many_blocks(domain_)) {
      ++input_.blocks;
    } else {
      rival.thread = rng_.chance(50) ? rival.thread : (rival.thread / warp_size + 1) * warp_size;
      input_.threads_per_block = rival.thread + 1;
    }
    rival.operand = nudged_operand(rival.operand, cell(rival.index));
    input_.calls.push_back(rival);
    input_.timed = rng_.chance(80);
  }

  void drop_calls() {
    const std::size_t first = rng_.below(input_.calls.size());
    const std::size_t last = rng_.between(first, input_.calls.size() - 1);
    const bool keeps_inside = rng_.chance(50);
    input_ = with_only(input_, domain_, [&](std::size_t call) {
      return call == first || (call > first && call <= last) == keeps_inside;
    });
  }

  Random& rng_;
  const Domain& domain_;
  Format format_;
  Case input_;
};

}  // namespace

bool suits(const Domain& domain, const Case& input) {
  const bool fits = input.space == domain.space &&
                    (allows_many_blocks(domain) || input.blocks == 1) &&
                    (domain.block_size == 0 || input.threads_per_block == domain.block_size) &&
                    std::ranges::count(input.calls, Role::subject, &Call::role) > 0;
  if (!fits) return false;
  try {
    validate(input, domain.semantics);
  } catch (const UserError&) {
    return false;
  }
  return is_admissible(domain.semantics, input);
}

Case mutate(const Domain& domain, const Case& input, std::uint64_t seed) {
  Random rng{rc::Random(seed)};
  for (int attempt = 0; attempt < most_mutation_attempts; ++attempt) {
    Case mutant = Mutation(rng, domain, input).apply();
    if (mutant != input && suits(domain, mutant)) return mutant;
  }
  return input;
}

}  // namespace atomcheck::generate
