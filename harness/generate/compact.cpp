#include "generate/compact.h"

#include <algorithm>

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

}  // namespace

Case without_idle_threads(Case input, const Domain& domain) {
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
  if (has_fixed_blocks(domain)) return {};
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

Case with_bytes(Case input, Format format, std::uint32_t begin, std::uint32_t end) {
  const std::uint32_t element = bytes_of(format);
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
