#include "generate/compact.h"

#include <algorithm>

#include "generate/mutate.h"
#include "generate/shapes.h"

namespace atomcheck::generate {
namespace {

// Renumbers the distinct values of a key from 0 up, in order.
class Ranks {
 public:
  template <typename Key>
  Ranks(const Case& input, Key key) {
    for (const Call& call : input.calls) keys_.push_back(key(call));
    std::ranges::sort(keys_);
    keys_.erase(std::ranges::unique(keys_).begin(), keys_.end());
  }

  std::uint32_t count() const { return static_cast<std::uint32_t>(keys_.size()); }

  std::uint32_t of(std::uint32_t key) const {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(keys_, key) - keys_.begin());
  }

 private:
  std::vector<std::uint32_t> keys_;
};

bool has_fixed_blocks(const Domain& domain) {
  return domain.block_size != 0 || domain.semantics.collective == Collective::block;
}

Case placed(Case input, std::uint32_t group, std::uint32_t stride,
            std::uint32_t threads_per_block) {
  const Ranks callers(input, [&](const Call& call) { return call.thread / group; });
  for (Call& call : input.calls) {
    call.thread = callers.of(call.thread / group) * stride + call.thread % group;
  }
  input.threads_per_block = threads_per_block;
  input.blocks = input.calls.back().thread / threads_per_block + 1;
  return input;
}

// Halves the slowest axis that has more than one row, which keeps the first half of the whole.
bool halve(std::uint32_t& whole, Axes& axes) {
  std::uint32_t& slowest = axes.z > 1 ? axes.z : axes.y;
  if (slowest % 2 != 0) return false;
  slowest /= 2;
  whole /= 2;
  return true;
}

// `smaller` has the new launch. Callers that fall outside it are left out.
void renumber(Case& smaller, const Case& input, std::uint32_t block_divisor,
              std::uint32_t thread_divisor) {
  smaller.calls.clear();
  for (Call call : input.calls) {
    const std::uint32_t block = call.thread / input.threads_per_block / block_divisor;
    const std::uint32_t thread = call.thread % input.threads_per_block / thread_divisor;
    if (block >= smaller.blocks || thread >= smaller.threads_per_block) continue;
    call.thread = block * smaller.threads_per_block + thread;
    smaller.calls.push_back(call);
  }
}

}  // namespace

Case without_idle_threads(Case input, const Domain& domain) {
  if (!is_one_dimensional(input)) return input;
  const std::uint32_t width = input.threads_per_block;
  const Ranks blocks(input, [&](const Call& call) { return call.thread / width; });
  const Ranks warps(input, [&](const Call& call) { return call.thread % width / warp_size; });
  const Ranks rounds(input, [](const Call& call) { return call.round; });

  const auto place_in_block = [&](const Call& call) {
    const std::uint32_t thread = call.thread % width;
    if (has_fixed_blocks(domain)) return thread;
    return warps.of(thread / warp_size) * warp_size + thread % warp_size;
  };
  if (!has_fixed_blocks(domain)) {
    const std::uint32_t group = group_size(input, domain.semantics.collective);
    std::uint32_t last = 0;
    for (const Call& call : input.calls) last = std::max(last, place_in_block(call));
    input.threads_per_block = (last / group + 1) * group;
  }
  for (Call& call : input.calls) {
    call.thread = blocks.of(call.thread / width) * input.threads_per_block + place_in_block(call);
    call.round = rounds.of(call.round);
  }
  input.blocks = blocks.count();
  return input;
}

std::vector<Case> other_placements(const Case& input, const Domain& domain) {
  if (has_fixed_blocks(domain) || !is_one_dimensional(input)) return {};
  const std::uint32_t group = group_size(input, domain.semantics.collective);
  const std::uint32_t callers =
      Ranks(input, [&](const Call& call) { return call.thread / group; }).count();

  std::vector<Case> placements;
  if (callers * group <= max_threads_per_block) {
    placements.push_back(placed(input, group, group, callers * group));
  }
  if (allows_many_blocks(domain)) placements.push_back(placed(input, group, group, group));
  if (callers <= max_threads_per_block / warp_size) {
    placements.push_back(placed(input, group, warp_size, (callers - 1) * warp_size + group));
  }
  return placements;
}

std::vector<Case> smaller_launches(const Case& input, const Domain& domain) {
  std::vector<Case> launches;
  const auto add = [&](const auto& resize, std::uint32_t block_divisor,
                       std::uint32_t thread_divisor) {
    Case smaller = input;
    if (!resize(smaller)) return;
    renumber(smaller, input, block_divisor, thread_divisor);
    if (!smaller.calls.empty() && suits(domain, smaller)) launches.push_back(std::move(smaller));
  };
  const std::uint32_t last_block = input.calls.back().thread / input.threads_per_block;
  std::uint32_t last_thread = 0;
  for (const Call& call : input.calls) {
    last_thread = std::max(last_thread, call.thread % input.threads_per_block);
  }
  for (const std::uint32_t divisor : {1, 2}) {
    add(
        [&](Case& smaller) {
          smaller.blocks = last_block / divisor + 1;
          return smaller.grid_axes == Axes();
        },
        divisor, 1);
    add(
        [&](Case& smaller) {
          smaller.threads_per_block = last_thread / divisor + 1;
          return smaller.block_axes == Axes() && !has_fixed_blocks(domain);
        },
        1, divisor);
  }
  add([](Case& smaller) { return halve(smaller.blocks, smaller.grid_axes); }, 1, 1);
  add(
      [&](Case& smaller) {
        return halve(smaller.threads_per_block, smaller.block_axes) &&
               smaller.threads_per_block == block_size_for(domain, smaller.threads_per_block);
      },
      1, 1);
  return launches;
}

std::vector<Case> narrower_cases(const Case& input) {
  std::vector<Case> cases;
  if (input.block_axes != Axes()) cases.emplace_back(input).block_axes = {};
  if (input.grid_axes != Axes()) cases.emplace_back(input).grid_axes = {};
  if (input.address) cases.emplace_back(input).address.reset();
  const std::uint64_t bytes = input.gap.bytes;
  if (bytes == 0) return cases;

  cases.emplace_back(input).gap = {};
  // A gap just short of a power of two keeps two cells that far apart, so these keep its low bits.
  for (std::uint64_t power = 256; power < bytes; power *= 2) {
    if (bytes % power > power / 2) cases.emplace_back(input).gap.bytes = bytes % power;
    cases.emplace_back(input).gap.bytes = power;
  }
  return cases;
}

Case with_bytes(Case input, Format format, std::uint32_t begin, std::uint32_t end) {
  const std::uint32_t element = bytes_of(format);
  if (input.gap.bytes != 0) {
    begin = std::min(begin, input.gap.at) / gap_alignment * gap_alignment;
    end = std::max(end, input.gap.at);
    input.gap.at -= begin;
  }
  if (input.address) *input.address += begin / 16 * 16;
  const std::uint32_t view_begin = std::max(input.view_offset, begin);
  const std::uint32_t view_end = std::min(offset_of(input, format, input.count), end);
  for (Call& call : input.calls) call.index -= (view_begin - input.view_offset) / element;
  input.view_offset = view_begin - begin;
  input.count = (view_end - view_begin) / element;
  input.initial = {input.initial.begin() + begin, input.initial.begin() + end};
  return input;
}

ByteRange called_bytes(const Case& input, Format format) {
  const auto [low, high] = std::ranges::minmax(input.calls, {}, &Call::index);
  return {offset_of(input, format, low.index), offset_of(input, format, high.index + 1)};
}

}  // namespace atomcheck::generate
