#include "generate/implicit.h"

#include <algorithm>
#include <bit>

#include "generate/layout.h"
#include "generate/plans.h"
#include "generate/shapes.h"
#include "support/rounding.h"

namespace atomcheck::generate {
namespace {

constexpr std::uint32_t cells_per_plan = 32;

// The cells are used in groups of `width`, and any left over are dropped. With this many groups,
// that costs at most a sixteenth of the calls.
constexpr std::uint32_t fewest_groups = 16;

std::uint32_t power_of_two_up_to(Random& rng, std::uint32_t limit) {
  return 1U << rng.below<std::uint32_t>(std::bit_width(std::max(limit, 1U)));
}

// Retries grow with the square of the calls on a cell, so most cells get few.
Placement any_placement(Random& rng, const Domain& domain, std::uint32_t calls) {
  const std::size_t wanted = rng.pick({4U, 4U, 8U, 16U, 32U, most_implicit_calls_per_cell});
  Placement placement{.seed = rng.bits()};
  placement.calls_per_cell =
      std::bit_floor(std::min({wanted, capacity_of(domain.semantics), std::size_t{calls}}));
  const std::uint32_t cells = std::min(calls / placement.calls_per_cell, max_cells(domain));
  placement.run = power_of_two_up_to(rng, placement.calls_per_cell);
  placement.width = power_of_two_up_to(rng, cells / fewest_groups);
  placement.stride = rng.chance(50) ? 1 : static_cast<std::uint32_t>(rng.bits()) | 1;
  placement.cells = cells - cells % placement.width;
  placement.plans = ceil_div(placement.cells, cells_per_plan);
  return placement;
}

}  // namespace

bool has_implicit_cases(const Domain& domain) {
  const Semantics& semantics = domain.semantics;
  return allows_many_blocks(domain) && semantics.collective == Collective::none &&
         has_scalar_arithmetic(semantics) && semantics.format != Format::boolean &&
         (semantics.returns == Returns::old_value || semantics.returns == Returns::none);
}

ImplicitCase draw_implicit(const Domain& domain, std::uint32_t calls, std::uint64_t seed) {
  Random rng{rc::Random(seed)};
  const Placement placement = any_placement(rng, domain, calls);
  const Shape shape = large_shape(rng, domain, placement.calls());
  Layout layout = any_layout(rng, domain, placement.cells);
  ImplicitCase input{std::move(layout.input), layout.first_cell, placement};
  input.frame.blocks = shape.blocks;
  input.frame.threads_per_block = shape.threads_per_block;
  input.frame.timed = rng.chance(50);

  input.arguments.reserve(std::size_t{placement.plans} * placement.calls_per_cell);
  for (std::uint32_t count = 0; count < placement.plans; ++count) {
    CellPlan plan = sensitive_plan(rng, domain, placement.calls_per_cell, Cycles::never);
    vary_order(rng, plan.calls);
    input.initials.push_back(static_cast<Bits>(plan.initial));
    for (const Arguments& call : plan.calls) {
      input.arguments.push_back(
          {static_cast<Bits>(call.operand), static_cast<Bits>(call.expected)});
    }
  }
  const Format format = domain.semantics.format;
  for (std::uint32_t cell = 0; cell < placement.cells; ++cell) {
    store(input.frame.initial, offset_of(input.frame, format, input.first_cell + cell), format,
          input.initials[placement.plan_of(cell)]);
  }
  return input;
}

}  // namespace atomcheck::generate
