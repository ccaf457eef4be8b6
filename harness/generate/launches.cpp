#include "generate/launches.h"

#include <algorithm>
#include <set>
#include <utility>

#include "generate/assemble.h"
#include "generate/plans.h"
#include "generate/values.h"

namespace atomcheck::generate {
namespace {

constexpr std::uint32_t hundreds_of_blocks = 300;

// Random values may hide a fault, so a shape gets several sets.
constexpr std::uint32_t draws_per_launch = 3;

// A block's threads, or a grid's blocks, and how they are arranged.
using Extent = std::pair<std::uint32_t, Axes>;

class LaunchCases {
 public:
  LaunchCases(const Domain& domain, std::uint64_t seed)
      : domain_(domain),
        collective_(domain.semantics.collective),
        smallest_block_(block_size_for(domain, 1)),
        rng_(rc::Random(seed)) {}

  void add_all_calling(std::uint32_t blocks) {
    // With more threads this is one of the large histories, which are run only when asked for.
    if (smallest_block_ > warp_size) return;
    add({blocks, smallest_block_});
  }

  // Only the given threads call, each with its warp or block if the subject is a collective.
  void add_some_calling(std::uint32_t blocks, std::uint32_t threads_per_block,
                        const std::vector<std::uint32_t>& callers) {
    const std::uint32_t group = group_size({.threads_per_block = threads_per_block}, collective_);
    const auto groups = static_cast<std::uint32_t>(callers.size());
    Case input = assemble(rng_, domain_, {groups, group, 2});
    input.blocks = blocks;
    input.threads_per_block = threads_per_block;
    for (Call& call : input.calls) call.thread = callers[call.thread / group] + call.thread % group;
    cases_.push_back(std::move(input));
  }

  // A race that needs one certain caller seldom shows among many, so each also meets the first
  // alone.
  void add_together_and_in_pairs(std::uint32_t blocks, std::uint32_t threads_per_block,
                                 const std::vector<std::uint32_t>& callers) {
    add_some_calling(blocks, threads_per_block, callers);
    if (collective_ != Collective::none || !domain_.has_witness) return;
    for (const std::uint32_t caller : std::span(callers).subspan(1))
      add_some_calling(caller / threads_per_block + 1, threads_per_block, {callers[0], caller});
  }

  // The first block, and those on either side of each power of two.
  void add_far_blocks() {
    const std::uint32_t last = smallest_block_ <= 4 * warp_size ? 512 : 256;
    std::vector<std::uint32_t> callers{0};
    for (std::uint32_t power = 32; power <= last; power *= 2) {
      callers.push_back((power - 1) * smallest_block_);
      callers.push_back(power * smallest_block_);
    }
    add_together_and_in_pairs(last + 1, smallest_block_, callers);
  }

  void add_far_threads() {
    if (collective_ != Collective::none || domain_.block_size != 0) return;
    add_together_and_in_pairs(1, max_threads_per_block, {0, 127, 128, 255, 256, 512, 1023});
    if (allows_many_blocks(domain_)) add_some_calling(256, 256, {0, 4096, 32767, 32768, 65535});
  }

  void add_unusual_blocks() {
    if (collective_ != Collective::block || domain_.block_size != 0) return;
    for (const std::uint32_t threads : {16U, 1U, 31U, 33U, 48U, 96U, 100U, 512U, 1024U}) {
      for (std::uint32_t draw = 0; draw < draws_per_launch; ++draw) {
        add({1, threads, draw == 0 && threads < 512 ? 2U : 1U});
      }
    }
    // What a missing lane yields may be far from the middle of the range, or zero.
    for (const auto& value : special_values(lane_format(domain_.semantics.format))) {
      const auto in_any_field = [&](const Field& field) {
        return field.format == Format::boolean ? value & 1 : value & mask_of(field.format);
      };
      const CellBits cell = cell_fields(domain_.semantics).filled(in_any_field);
      const CellPlan plan{cell, {{operand_fields(domain_.semantics).filled(in_any_field)}}};
      if (!is_admissible(domain_.semantics, plan.initial, plan.calls)) continue;
      cases_.push_back(assemble_on_one_cell(rng_, domain_, {1, 16}, plan));
    }
  }

  void add_blocks_with_axes() {
    std::set<Extent> extents;
    for (const auto& [wanted, axes] : std::initializer_list<Extent>{{2, {2, 1}},
                                                                    {2, {1, 2}},
                                                                    {15, {3, 1}},
                                                                    {32, {2, 1}},
                                                                    {64, {2, 1}},
                                                                    {64, {1, 2}},
                                                                    {64, {4, 2}},
                                                                    {128, {2, 2}},
                                                                    {256, {16, 1}}}) {
      const std::uint32_t threads = block_size_for(domain_, wanted);
      if (threads % (axes.y * axes.z) == 0) extents.emplace(threads, axes);
    }
    for (const auto& [threads, axes] : extents) {
      for (std::uint32_t draw = 0; draw < (threads <= 64 ? draws_per_launch : 1); ++draw) {
        add({1, threads, draw == 2 ? 2U : 1U, draw == 1 ? 2U : 1U}).block_axes = axes;
      }
    }
  }

  void add_grids_with_axes() {
    for (const auto& [blocks, axes] :
         std::initializer_list<Extent>{{2, {2, 1}}, {2, {1, 2}}, {4, {2, 1}}, {8, {2, 2}}}) {
      for (std::uint32_t draw = 0; draw < draws_per_launch; ++draw) {
        add({blocks, smallest_block_, draw == 2 ? 2U : 1U}).grid_axes = axes;
      }
    }
  }

  // One thread of each group has an operand that counts, so that no group's sum is zero.
  void add_starved(std::uint32_t rounds) {
    const Shape shape = independent_callers(domain_, 2);
    const std::uint32_t threads = shape.blocks * shape.threads_per_block;
    Case input = assemble(rng_, domain_, shape);
    const std::uint32_t group = group_size(input, collective_);
    if (threads < 2 * group) return;

    const Format format = domain_.semantics.format;
    const std::uint32_t index = input.calls.front().index;
    const CellPlan plan = sensitive_plan(rng_, domain_, rounds + 1, Cycles::when_needed);
    store(input.initial, offset_of(input, format, index), format, plan.initial);
    input.calls.clear();
    const auto add_calls = [&](std::uint32_t first_thread, std::span<const Arguments> planned) {
      for (std::uint32_t member = 0; member < group; ++member) {
        for (std::uint32_t round = 0; round < planned.size(); ++round) {
          const Arguments own =
              member == 0 ? planned[round] : neutral_beside(domain_.semantics, planned[round]);
          input.calls.push_back(
              {first_thread + member, round, index, Role::subject, own.operand, own.expected});
        }
      }
    };
    add_calls(0, std::span(plan.calls).last(1));
    add_calls(threads - group, std::span(plan.calls).first(rounds));
    if (is_admissible(domain_.semantics, input)) cases_.push_back(std::move(input));
  }

  std::vector<Case> take() { return std::move(cases_); }

 private:
  Case& add(const Shape& shape) { return cases_.emplace_back(assemble(rng_, domain_, shape)); }

  const Domain& domain_;
  Collective collective_;
  std::uint32_t smallest_block_;
  Random rng_;
  std::vector<Case> cases_;
};

}  // namespace

std::vector<Case> large_launches(const Domain& domain, std::uint64_t seed) {
  LaunchCases cases(domain, seed);
  if (domain.reads_position && allows_many_blocks(domain)) cases.add_far_blocks();
  if (domain.reads_position) cases.add_far_threads();
  if (allows_many_blocks(domain)) cases.add_all_calling(hundreds_of_blocks);
  return cases.take();
}

std::vector<Case> unusual_launches(const Domain& domain, std::uint64_t seed) {
  if (!domain.tries_unusual_shapes) return {};
  LaunchCases cases(domain, seed);
  cases.add_unusual_blocks();
  // Code that never asks where it is cannot tell these from launches of one dimension.
  if (domain.takes_axes && domain.reads_position) {
    cases.add_blocks_with_axes();
    if (allows_many_blocks(domain)) cases.add_grids_with_axes();
  }
  return cases.take();
}

std::vector<Case> starved_collectives(const Domain& domain, std::uint32_t rounds,
                                      std::uint64_t seed) {
  LaunchCases cases(domain, seed);
  if (domain.semantics.collective != Collective::none) cases.add_starved(rounds);
  return cases.take();
}

}  // namespace atomcheck::generate
