#include "generate/shapes.h"

#include <algorithm>

#include "generate/layout.h"
#include "generate/plans.h"
#include "model/case.h"
#include "support/rounding.h"

namespace atomcheck::generate {
namespace {

// Block reductions are often written for no more than this.
constexpr std::uint32_t widest_collective_block = 256;

Shape wanted_shape(Random& rng, const Domain& domain, Contention contention) {
  const std::uint32_t per_word = std::max(4 / bytes_of(domain.semantics.format), 2U);
  const std::uint32_t rounds = rng.pick({1U, 1U, 2U, 3U});
  const std::uint32_t few_cells = rng.pick({1U, 1U, 2U, 3U});
  const std::uint32_t team = rng.pick({2U, 3U, 7U, 32U, 33U});
  const std::uint32_t warps = rng.pick({64U, 64U, 96U, 128U});

  switch (contention) {
    case Contention::alone: return independent_callers(domain, 1);
    case Contention::hot_cell:
      if (rng.chance(60)) return independent_callers(domain, rng.between(2U, 4U));
      return {ceil_div(rng.between(2U, domain.crowd), 64), 64, rounds};
    case Contention::whole_word: return {rng.between(1U, 2U), team, rounds, per_word};
    case Contention::one_warp: return {1, warp_size, rounds, rng.pick({1U, 2U, 16U})};
    case Contention::many_warps: return {1, warps, 1, few_cells + 1};
    case Contention::many_blocks:
      return {rng.between(2U, domain.crowd / 8), rng.pick({1U, 2U, 7U}), rounds, few_cells};
    case Contention::divergent:
      return {1,         rng.pick({32U, 64U}), rounds + 1,
              few_cells, Spread::uniform,      rng.between(15U, 70U)};
    case Contention::partial_warp: return {1, rng.pick({3U, 7U, 31U, 33U, 48U}), rounds, few_cells};
    case Contention::skewed: return {1, rng.pick({32U, 64U}), rounds, 6, Spread::skewed};
    case Contention::scattered: {
      const std::uint32_t threads = rng.chance(8) ? max_threads_per_block : warps;
      return {1, threads, rounds, threads / rng.pick({2U, 4U})};
    }
    case Contention::many_calls:
      return {rng.between(1U, 2U), std::min(team, 7U), rng.between(8U, 24U), few_cells};
    case Contention::bystander: {
      Shape shape = independent_callers(domain, rng.between(2U, 3U));
      shape.rounds = rng.between(2U, 6U);
      shape.cells = per_word;
      shape.bystander = true;
      return shape;
    }
    case Contention::starved: break;
  }
  Shape shape = independent_callers(domain, 2);
  // Long enough to outlast a loop that gives up after some round number of tries.
  const std::uint32_t patience = rng.pick({24U, 24U, 150U, 150U, 600U, 2500U});
  shape.rounds = domain.semantics.collective == Collective::none ? patience : 24;
  shape.two_callers = true;
  shape.starves = true;
  return shape;
}

void fit(Shape& shape, const Domain& domain) {
  const std::uint32_t threads = shape.blocks * shape.threads_per_block;
  if (!allows_many_blocks(domain)) {
    shape.blocks = 1;
    shape.threads_per_block = std::min(threads, max_threads_per_block);
  }
  shape.threads_per_block = block_size_for(domain, shape.threads_per_block);
  const bool one_caller_a_block = domain.semantics.collective == Collective::block;
  if (one_caller_a_block && allows_many_blocks(domain) && shape.cells > 1) {
    shape.blocks = std::max(shape.blocks, 2U);
  }
  shape.blocks = std::min(shape.blocks, ceil_div(domain.max_threads, shape.threads_per_block));
  shape.cells = std::min(shape.cells, max_cells(domain));
}

}  // namespace

// Block sizes come from short lists, because only cases of one size can share a launch.
std::uint32_t block_size_for(const Domain& domain, std::uint32_t wanted) {
  if (domain.block_size != 0) return domain.block_size;
  switch (domain.semantics.collective) {
    case Collective::none: return wanted;
    case Collective::warp: return round_up(wanted, warp_size);
    case Collective::block: break;
  }
  return std::clamp(std::bit_ceil(wanted), warp_size, widest_collective_block);
}

Shape independent_callers(const Domain& domain, std::uint32_t callers) {
  if (allows_many_blocks(domain)) return {callers, block_size_for(domain, 1)};
  if (domain.semantics.collective != Collective::none) {
    return {1, block_size_for(domain, callers * warp_size)};
  }
  if (!domain.lock_step || callers == 1) return {1, block_size_for(domain, callers)};
  return {.threads_per_block = block_size_for(domain, warp_size + 1), .two_callers = callers == 2};
}

Shape one_block(const Domain& domain, std::uint32_t threads, std::uint32_t rounds) {
  return {1, block_size_for(domain, threads), rounds};
}

std::optional<Kind> shape_caveat(const Domain& domain, const Case& input) {
  if (!is_one_dimensional(input)) return Kind::launch_shape;
  const bool is_unusual =
      domain.semantics.collective == Collective::block && domain.block_size == 0 &&
      block_size_for(domain, input.threads_per_block) != input.threads_per_block;
  return is_unusual ? std::optional(Kind::block_size) : std::nullopt;
}

Shape any_shape(Random& rng, const Domain& domain, Contention contention) {
  Shape shape = wanted_shape(rng, domain, contention);
  fit(shape, domain);
  return shape;
}

Shape large_shape(Random& rng, const Domain& domain, std::uint32_t calls) {
  const std::uint32_t threads = std::clamp(calls / rng.pick({1U, 1U, 16U}), 1U, domain.max_threads);
  const auto room = static_cast<std::uint32_t>(
      std::clamp<std::size_t>(capacity_of(domain.semantics), 2, rng.pick({4U, 32U, domain.crowd})));
  Shape shape{.blocks = ceil_div(threads, 256),
              .threads_per_block = 256,
              .cells = ceil_div(calls, room),
              .spread = rng.pick({Spread::uniform, Spread::striped})};
  fit(shape, domain);
  shape.rounds = ceil_div(calls, shape.blocks * shape.threads_per_block);
  return shape;
}

}  // namespace atomcheck::generate
