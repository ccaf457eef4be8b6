// The kinds of finding: faults, and caveats that pass unless denied.
#pragma once

#include <cstdint>
#include <initializer_list>

namespace atomcheck {

enum class Kind : std::uint8_t {
  wrong_value,
  wrong_return,
  lost_update,
  not_linearizable,
  memory_order,
  undefined_behaviour,
  neighbour_changed,
  out_of_bounds,
  misaligned,
  trap,
  assertion,
  hang,
  needs_padding,
  flushes_subnormals,
  zero_sign,
  nan_order,
  neighbour_canonicalised,
  stale_read,
  reassociates,
  block_size,
  launch_shape,
  nan_loses_value,
  stray_bits,
};

constexpr bool is_caveat(Kind kind) {
  return kind >= Kind::needs_padding;
}

class KindSet {
 public:
  constexpr KindSet() = default;
  constexpr KindSet(std::initializer_list<Kind> kinds) {
    for (const Kind kind : kinds) insert(kind);
  }

  constexpr bool contains(Kind kind) const { return (bits_ & bit(kind)) != 0; }
  constexpr bool empty() const { return bits_ == 0; }
  constexpr void insert(Kind kind) { bits_ |= bit(kind); }
  constexpr void erase(Kind kind) { bits_ &= ~bit(kind); }

  friend constexpr KindSet operator|(KindSet left, KindSet right) {
    left.bits_ |= right.bits_;
    return left;
  }
  bool operator==(const KindSet&) const = default;

 private:
  static constexpr std::uint32_t bit(Kind kind) { return 1U << static_cast<unsigned>(kind); }

  std::uint32_t bits_ = 0;
};

inline constexpr KindSet all_caveats{Kind::needs_padding,
                                     Kind::flushes_subnormals,
                                     Kind::zero_sign,
                                     Kind::nan_order,
                                     Kind::neighbour_canonicalised,
                                     Kind::stale_read,
                                     Kind::reassociates,
                                     Kind::block_size,
                                     Kind::launch_shape,
                                     Kind::nan_loses_value,
                                     Kind::stray_bits};

}  // namespace atomcheck
