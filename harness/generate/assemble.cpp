#include "generate/assemble.h"

#include <algorithm>
#include <numeric>

#include "generate/layout.h"
#include "generate/plans.h"
#include "generate/values.h"
#include "model/calls_by_element.h"

namespace atomcheck::generate {
namespace {

// Up to here a history can be decided whatever its values are.
constexpr std::size_t most_edge_calls = 4;

Layout launch_layout(Random& rng, const Domain& domain, const Shape& shape) {
  const bool fits_a_word = shape.cells > 1 && shape.cells * bytes_of(domain.semantics.format) <= 4;
  Layout layout = fits_a_word && rng.chance(80) ? word_layout(rng, domain, shape.cells)
                                                : any_layout(rng, domain, shape.cells);
  layout.input.blocks = shape.blocks;
  layout.input.threads_per_block = shape.threads_per_block;
  return layout;
}

// Decides, for each thread or collective, the rounds in which it calls and on which cell.
class CallPlacer {
 public:
  CallPlacer(Random& rng, const Domain& domain, const Shape& shape, Layout& layout)
      : rng_(rng),
        domain_(domain),
        shape_(shape),
        input_(layout.input),
        first_cell_(layout.first_cell),
        group_(group_size(input_, domain.semantics.collective)),
        callers_(shape.blocks * shape.threads_per_block / group_),
        has_bystander_(shape.bystander && callers_ > 1),
        bystander_cell_(has_bystander_ ? rng.below(shape.cells) : shape.cells) {}

  void fill() {
    if (!shape_.two_callers) input_.calls.reserve(std::size_t{callers_} * group_ * shape_.rounds);
    for (std::uint32_t caller = 0; caller < callers_; ++caller) {
      const bool last = caller + 1 == callers_;
      if (has_bystander_ && last) {
        add_bystander(caller);
      } else if (!shape_.two_callers || caller == 0 || last) {
        add_caller(caller);
      }
    }
  }

 private:
  void add_bystander(std::uint32_t caller) {
    for (std::uint32_t round = 0; round < shape_.rounds; ++round) {
      input_.calls.push_back({caller * group_, round, first_cell_ + bystander_cell_,
                              Role::bystander, neighbour_value(rng_, domain_)});
    }
  }

  void add_caller(std::uint32_t caller) {
    const bool starved = shape_.starves && caller == 0 && callers_ > 1;
    const std::size_t first = input_.calls.size();
    for (std::uint32_t round = 0; round < (starved ? 1 : shape_.rounds); ++round) {
      const bool calls_now = shape_.call_percentage == 100 || rng_.chance(shape_.call_percentage);
      if (!calls_now && !input_.calls.empty()) continue;
      input_.calls.push_back({caller * group_, round, first_cell_ + pick_cell(caller, round)});
    }
    const std::size_t last = input_.calls.size();
    for (std::uint32_t member = 1; member < group_; ++member) {
      for (std::size_t position = first; position < last; ++position) {
        Call call = input_.calls[position];
        call.thread += member;
        input_.calls.push_back(call);
      }
    }
  }

  std::uint32_t pick_cell(std::uint32_t caller, std::uint32_t round) {
    const std::uint32_t cells = shape_.cells - (has_bystander_ ? 1 : 0);
    std::uint32_t cell = 0;
    if (shape_.spread == Spread::striped) {
      const std::uint64_t turns = std::uint64_t{callers_} * shape_.rounds;
      cell = static_cast<std::uint32_t>((std::uint64_t{round} * callers_ + caller) * cells / turns);
    } else if (shape_.spread == Spread::uniform || rng_.chance(30)) {
      cell = rng_.below(cells);
    }
    return cell < bystander_cell_ ? cell : cell + 1;
  }

  Random& rng_;
  const Domain& domain_;
  const Shape& shape_;
  Case& input_;
  std::uint32_t first_cell_;
  std::uint32_t group_;
  std::uint32_t callers_;
  bool has_bystander_;
  std::uint32_t bystander_cell_;
};

// Fills `found` with the subject's calls on one cell.
void gather(std::vector<Call*>& found, Case& input, const CallsByElement& elements,
            std::uint32_t cell) {
  found.clear();
  for (const std::uint32_t& call : elements.on(cell)) {
    prefetch(input.calls, elements.ahead(call));
    if (input.calls[call].role == Role::subject) found.push_back(&input.calls[call]);
  }
}

// Into an order in which one cell's calls may well land.
void sort_into_likely_order(Random& rng, const Shape& shape, std::span<Call*> calls) {
  vary_order(rng, calls);
  if (shape.rounds == 1) return;
  // A counting sort by round, which keeps the order within each.
  std::vector<std::uint32_t> starts(shape.rounds + 2);
  std::vector<std::pair<std::uint32_t, Call*>> keyed;
  keyed.reserve(calls.size());
  for (Call* call : calls) {
    keyed.emplace_back(shape.starves && call->thread == 0 ? shape.rounds : call->round, call);
    ++starts[keyed.back().first + 1];
  }
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const auto& [round, call] : keyed) calls[starts[round]++] = call;
}

void apply_plan(const CellPlan& plan, Format format, std::span<Call* const> calls, Case& input) {
  store(input.initial, offset_of(input, format, calls.front()->index), format, plan.initial);
  for (std::size_t position = 0; position < calls.size(); ++position) {
    calls[position]->operand = plan.calls[position].operand;
    calls[position]->expected = plan.calls[position].expected;
  }
}

}  // namespace

Case assemble(Random& rng, const Domain& domain, const Shape& shape) {
  Layout layout = launch_layout(rng, domain, shape);
  CallPlacer(rng, domain, shape, layout).fill();
  Case& input = layout.input;
  input.timed = rng.chance(domain.has_witness ? 90 : 50);

  // With no witness, cycles can be decided only when no order constrains them.
  const bool may_cycle = domain.has_witness || (shape.rounds == 1 && !input.timed);
  const Cycles cycles = may_cycle ? Cycles::when_needed : Cycles::never;
  const bool at_the_edges = !shape.starves && rng.chance(40);
  const bool collective = domain.semantics.collective != Collective::none;

  const CallsByElement elements(input);
  std::vector<Call*> on_cell;
  for (std::uint32_t cell = 0; cell < input.count; ++cell) {
    gather(on_cell, input, elements, cell);
    if (on_cell.empty()) continue;
    sort_into_likely_order(rng, shape, on_cell);
    const bool few = on_cell.size() <= most_edge_calls || (collective && on_cell.size() <= 64);
    CellPlan plan = at_the_edges && few
                        ? edge_plan(rng, domain, std::min(on_cell.size(), most_edge_calls))
                        : sensitive_plan(rng, domain, on_cell.size(), cycles);
    pad(rng, domain.semantics, plan, on_cell.size());
    apply_plan(plan, domain.semantics.format, on_cell, input);
  }
  return std::move(input);
}

Case assemble_on_one_cell(Random& rng, const Domain& domain, const Shape& shape, CellPlan plan) {
  const Semantics& semantics = domain.semantics;
  Layout layout = launch_layout(rng, domain, shape);
  Case& input = layout.input;
  const bool collective = semantics.collective != Collective::none;
  if (collective) input.blocks = 1;
  pad(rng, semantics, plan, group_size(input, semantics.collective));

  const auto calls = static_cast<std::uint32_t>(plan.calls.size());
  const std::uint32_t threads = input.blocks * input.threads_per_block;
  input.timed = calls > 1;
  store(input.initial, offset_of(input, semantics.format, layout.first_cell), semantics.format,
        plan.initial);
  for (std::uint32_t position = 0; position < calls; ++position) {
    const bool spreads = !collective && calls > 1;
    const std::uint32_t thread = spreads ? position * (threads - 1) / (calls - 1) : position;
    // With fewer threads than calls, a thread takes several rounds.
    const bool again = position > 0 && input.calls.back().thread == thread;
    input.calls.push_back({thread, again ? input.calls.back().round + 1 : 0, layout.first_cell,
                           Role::subject, plan.calls[position].operand,
                           plan.calls[position].expected});
  }
  return std::move(input);
}

}  // namespace atomcheck::generate
