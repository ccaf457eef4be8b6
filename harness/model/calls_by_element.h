// A case's calls, grouped by the element that they are on.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include "model/case.h"
#include "support/prefetch.h"

namespace atomcheck {

// Holds indices into Case::calls. Those of one element keep the case's order.
class CallsByElement {
 public:
  explicit CallsByElement(const Case& input) : first_(input.count + 1), calls_(input.calls.size()) {
    for (const Call& call : input.calls) ++first_[call.index];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    for (auto call = static_cast<std::uint32_t>(calls_.size()); call-- > 0;) {
      calls_[--first_[input.calls[call].index]] = call;
    }
  }

  std::span<const std::uint32_t> on(std::uint32_t element) const {
    return std::span(calls_).subspan(first_[element], first_[element + 1] - first_[element]);
  }

  // The call to prefetch in a loop over the elements that has come to `call`, an item of on().
  std::uint32_t ahead(const std::uint32_t& call) const {
    return calls_[ahead_of(&call - calls_.data(), calls_)];
  }

 private:
  std::vector<std::uint32_t> first_;
  std::vector<std::uint32_t> calls_;
};

}  // namespace atomcheck
