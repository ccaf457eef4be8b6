// The address, value and contention classes that generators aim at. Cases are classified by what
// they hold, not by what was asked for, so the counts show what a run really reached.
#pragma once

#include <bitset>
#include <cstdint>
#include <string_view>
#include <vector>

#include "generate/domain.h"
#include "model/case.h"

namespace atomcheck::generate {

enum class AddressClass : std::uint8_t {
  byte_0,
  byte_1,
  byte_2,
  byte_3,
  first_element,
  last_element,
  odd_length,
  one_element,
  mid_word_view,
  global,
  shared,
  far,
  chosen
};

enum class LaunchClass : std::uint8_t { block_axes, grid_axes, hundreds_of_blocks };

enum class ValueClass : std::uint8_t {
  zero,
  negative_zero,
  subnormal,
  largest,
  infinity,
  quiet_nan,
  signalling_nan,
  tie,
  cancellation,
  absorption,
  overflow,
  wrap,
  random_bits,
  cas_hit
};

enum class Contention : std::uint8_t {
  alone,
  hot_cell,
  whole_word,
  one_warp,
  many_warps,
  many_blocks,
  divergent,
  partial_warp,
  skewed,
  scattered,
  many_calls,
  bystander,
  starved
};

class Classes {
 public:
  static constexpr std::size_t count = 43;
  static constexpr std::size_t combination_count = 14 * 4 * 13;

  // "address/byte-2", "value/tie", "contention/skewed".
  static std::string_view name(std::size_t index);

  void set(AddressClass which, bool holds) { set_index(index_of(which), holds); }
  void set(LaunchClass which, bool holds) { set_index(first_launch + index_of(which), holds); }
  void set(ValueClass which, bool holds) { set_index(first_value + index_of(which), holds); }
  void set(Contention which, bool holds) { set_index(first_contention + index_of(which), holds); }

  bool has(std::size_t index) const { return members_[index]; }
  bool has(Contention which) const { return members_[first_contention + index_of(which)]; }

  // Each triple of a value class, a byte of the word and a contention class, as a number below
  // combination_count.
  std::vector<std::uint32_t> combinations() const;

 private:
  template <typename Enum>
  static constexpr std::size_t index_of(Enum which) {
    return static_cast<std::size_t>(which);
  }

  static constexpr std::size_t first_launch = static_cast<std::size_t>(AddressClass::chosen) + 1;
  static constexpr std::size_t first_value =
      first_launch + static_cast<std::size_t>(LaunchClass::hundreds_of_blocks) + 1;
  static constexpr std::size_t first_contention =
      first_value + static_cast<std::size_t>(ValueClass::cas_hit) + 1;
  static_assert(count == first_contention + static_cast<std::size_t>(Contention::starved) + 1);
  static_assert(combination_count ==
                (first_contention - first_value) * 4 * (count - first_contention));

  void set_index(std::size_t index, bool holds) {
    if (holds) members_.set(index);
  }

  std::bitset<count> members_;
};

Classes classify(const Semantics& semantics, const Case& input);

// The classes that exist for a domain: an f32 has no byte 1, and an integer no NaN.
Classes reachable(const Domain& domain);

// The reachable contention classes but `alone`.
std::vector<Contention> contended_classes(const Domain& domain);

}  // namespace atomcheck::generate
