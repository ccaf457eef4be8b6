#include "judge/sorting.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

#include "support/prefetch.h"

namespace atomcheck::judge {
namespace {

struct Keyed {
  std::uint64_t key;
  std::uint32_t index;
};

constexpr std::size_t fewest_keys_for_radix = 1024;
constexpr unsigned radix_bits = 9;

// Stable, and linear in the keys. Bits in which all keys agree cost nothing.
void radix_sort(std::vector<Keyed>& keyed) {
  std::uint64_t unsorted_bits = 0;
  for (const Keyed& item : keyed) unsorted_bits |= item.key ^ keyed[0].key;
  std::vector<Keyed> sorted(keyed.size());
  while (unsorted_bits != 0) {
    const int shift = std::countr_zero(unsorted_bits);
    constexpr std::uint64_t digit = (1U << radix_bits) - 1;
    std::array<std::uint32_t, digit + 1> places{};
    for (const Keyed& item : keyed) ++places[item.key >> shift & digit];
    std::exclusive_scan(places.begin(), places.end(), places.begin(), 0U);
    for (const Keyed& item : keyed) sorted[places[item.key >> shift & digit]++] = item;
    keyed.swap(sorted);
    unsorted_bits &= ~(digit << shift);
  }
}

std::vector<Keyed> sorted_with_indices(std::span<const std::uint64_t> keys) {
  std::vector<Keyed> keyed(keys.size());
  for (std::uint32_t index = 0; index < keys.size(); ++index) keyed[index] = {keys[index], index};
  if (std::ranges::is_sorted(keys)) return keyed;
  if (keys.size() < fewest_keys_for_radix) {
    std::ranges::stable_sort(keyed, {}, &Keyed::key);
  } else {
    radix_sort(keyed);
  }
  return keyed;
}

}  // namespace

std::vector<std::uint32_t> indices_by(std::span<const std::uint64_t> keys) {
  std::vector<std::uint32_t> indices(keys.size());
  std::ranges::transform(sorted_with_indices(keys), indices.begin(), &Keyed::index);
  return indices;
}

std::vector<std::uint32_t> ranks_of(std::span<const std::uint64_t> keys) {
  const std::vector<Keyed> keyed = sorted_with_indices(keys);
  std::vector<std::uint32_t> ranks(keys.size());
  std::uint32_t rank = 0;
  for (std::size_t place = 1; place < keyed.size(); ++place) {
    prefetch(ranks, keyed[ahead_of(place, keyed)].index);
    if (keyed[place].key != keyed[place - 1].key) ++rank;
    ranks[keyed[place].index] = rank;
  }
  return ranks;
}

}  // namespace atomcheck::judge
