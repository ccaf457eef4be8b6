#include "judge/sorting.h"

#include <algorithm>

namespace atomcheck::judge {
namespace {

struct Keyed {
  std::uint64_t key;
  std::uint32_t index;
};

std::vector<Keyed> sorted_with_indices(std::span<const std::uint64_t> keys) {
  std::vector<Keyed> keyed(keys.size());
  for (std::uint32_t index = 0; index < keys.size(); ++index) keyed[index] = {keys[index], index};
  if (!std::ranges::is_sorted(keys)) std::ranges::stable_sort(keyed, {}, &Keyed::key);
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
    if (keyed[place].key != keyed[place - 1].key) ++rank;
    ranks[keyed[place].index] = rank;
  }
  return ranks;
}

}  // namespace atomcheck::judge
