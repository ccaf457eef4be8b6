#include "judge/precedence.h"

#include <algorithm>

#include "judge/sorting.h"

namespace atomcheck::judge {

Precedence::Precedence(std::span<const Operation> calls, const std::vector<bool>& unordered)
    : previous(calls.size(), no_call),
      followed(calls.size()),
      start(calls.size(), Operation{}.start),
      end(calls.size(), Operation{}.end) {
  std::vector<std::uint64_t> threads(calls.size());
  std::ranges::transform(calls, threads.begin(), &Operation::thread);
  const auto is_unordered = [&](std::uint32_t index) {
    return !unordered.empty() && unordered[index];
  };

  std::uint32_t last = no_call;
  for (const std::uint32_t index : indices_by(threads)) {
    if (is_unordered(index)) continue;
    if (last != no_call && threads[last] == threads[index]) {
      previous[index] = last;
      followed[last] = true;
      binds = true;
    }
    last = index;
  }
  for (std::uint32_t index = 0; index < calls.size(); ++index) {
    if (is_unordered(index)) continue;
    const std::uint64_t inherited = previous[index] == no_call ? 0 : start[previous[index]];
    start[index] = std::max(calls[index].start, inherited);
    end[index] = calls[index].end;
    if (end[index] < start[index]) self_preceding = std::min(self_preceding, index);
  }
  binds = binds || (!calls.empty() && std::ranges::min(end) < std::ranges::max(start));
}

bool Precedence::admits(std::span<const std::uint32_t> order) const {
  std::vector<bool> done(order.size());
  std::uint64_t latest_start = 0;
  for (const std::uint32_t index : order) {
    if (end[index] < latest_start) return false;
    if (previous[index] != no_call && !done[previous[index]]) return false;
    latest_start = std::max(latest_start, start[index]);
    done[index] = true;
  }
  return true;
}

}  // namespace atomcheck::judge
