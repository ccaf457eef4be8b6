// Random numbers that cost nothing to seed, and are the same on every machine.
#pragma once

#include <cstdint>

#include "support/hash.h"

namespace atomcheck::sim {

class Random {
 public:
  explicit Random(std::uint64_t seed) : seed_(mix(seed, 0)) {}

  std::uint64_t bits() { return mix(seed_, throws_++); }

  std::uint32_t below(std::uint64_t limit) {
    return static_cast<std::uint32_t>(((bits() >> 32) * limit) >> 32);
  }

  // Favours the plain option 0, or else a run would rarely see a whole warp or a fresh value twice.
  std::uint32_t option(std::uint32_t options) { return below(3) == 0 ? 0 : below(options); }

 private:
  std::uint64_t seed_;
  std::uint64_t throws_ = 0;
};

}  // namespace atomcheck::sim
