// A 128-bit hash of values at positions. It is a sum, so one value can be replaced at little cost.
#pragma once

#include <bit>
#include <cstdint>

#include "support/hash.h"

namespace atomcheck::sim {

struct Fingerprint {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static Fingerprint of(std::uint64_t position, std::uint64_t value) {
    return {mix(value, position), mix(std::rotl(value, 29) * 0xd6e8feb86659fd93, ~position * 3)};
  }

  void add(const Fingerprint& other) {
    low += other.low;
    high += other.high;
  }

  void replace(std::uint64_t position, std::uint64_t before, std::uint64_t after) {
    const Fingerprint removed = of(position, before);
    low -= removed.low;
    high -= removed.high;
    add(of(position, after));
  }

  bool operator==(const Fingerprint&) const = default;
};

// The fingerprint of a sequence.
class Digest {
 public:
  void add(std::uint64_t value) { sum_.add(Fingerprint::of(length_++, value)); }

  void add(const Fingerprint& part) {
    add(part.low);
    add(part.high);
  }

  const Fingerprint& result() const { return sum_; }

 private:
  Fingerprint sum_;
  std::uint64_t length_ = 0;
};

}  // namespace atomcheck::sim
