// The generators' source of chance. RapidCheck's seeds it, but is too slow for a million calls.
#pragma once

#include <rapidcheck/Random.h>

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

#include "support/hash.h"

namespace atomcheck::generate {

class Random {
 public:
  explicit Random(rc::Random random) : seed_(random.next()) {}

  std::uint64_t bits() { return mix(seed_, draws_++); }
  bool chance(unsigned percent) { return below(100U) < percent; }

  template <typename Integer>
  Integer below(Integer limit) {
    __extension__ using Wide = unsigned __int128;
    return static_cast<Integer>(Wide{bits()} * static_cast<std::uint64_t>(limit) >> 64);
  }

  // Both ends included.
  template <typename Integer>
  Integer between(Integer low, Integer high) {
    return low + below<Integer>(high - low + 1);
  }

  template <typename Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

  template <typename Value>
  Value pick(const std::vector<Value>& values) {
    return values[below(values.size())];
  }

  // std::shuffle differs between standard libraries, and a seed must mean the same everywhere.
  template <typename Values>
  void shuffle(Values&& values) {
    for (std::size_t left = values.size(); left > 1; --left) {
      std::swap(values[left - 1], values[below(left)]);
    }
  }

 private:
  std::uint64_t seed_;
  std::uint64_t draws_ = 0;
};

}  // namespace atomcheck::generate
