// The generators' source of chance: RapidCheck's, with the few draws that they need.
#pragma once

#include <rapidcheck/Random.h>

#include <cstdint>
#include <initializer_list>
#include <utility>
#include <vector>

namespace atomcheck::generate {

class Dice {
 public:
  explicit Dice(const rc::Random& random) : random_(random) {}

  std::uint64_t bits() { return random_.next(); }
  bool chance(unsigned percent) { return below(100U) < percent; }

  template <typename Integer>
  Integer below(Integer limit) {
    return static_cast<Integer>(bits() % static_cast<std::uint64_t>(limit));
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
  template <typename Value>
  void shuffle(std::vector<Value>& values) {
    for (std::size_t left = values.size(); left > 1; --left) {
      std::swap(values[left - 1], values[below(left)]);
    }
  }

 private:
  rc::Random random_;
};

}  // namespace atomcheck::generate
