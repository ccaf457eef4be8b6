#include "symbolic/spread.h"

#include <algorithm>
#include <utility>

namespace atomcheck::symbolic {

std::vector<Spread> spreads_of(unsigned lanes) {
  std::vector<Spread> spreads{{{0}}, {{1}}};
  for (unsigned count = 1; count < lanes; ++count) {
    for (const Spread& shorter : std::exchange(spreads, {})) {
      for (unsigned cell = 0; cell <= std::ranges::max(shorter.cells) + 1; ++cell)
        spreads.emplace_back(shorter).cells.push_back(cell);
    }
  }
  std::erase_if(spreads, [](const Spread& each) { return std::ranges::count(each.cells, 0) == 0; });
  return spreads;
}

std::vector<Spread> spreads_over_halves(unsigned lanes) {
  std::vector<Spread> spreads;
  for (const Spread& spread : spreads_of(lanes)) {
    CallerSet on_target = 0;
    for (unsigned lane = 0; lane < lanes; ++lane)
      on_target |= spread.cells[lane] == 0 ? bit_of(lane) : 0;
    for (CallerSet high = (on_target - 1) & on_target; high != 0; high = (high - 1) & on_target)
      spreads.push_back({spread.cells, high});
  }
  return spreads;
}

}  // namespace atomcheck::symbolic
