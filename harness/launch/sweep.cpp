#include "launch/sweep.h"

#include <algorithm>
#include <cstring>

#include "launch/abi.h"
#include "launch/sweep_abi.h"

namespace atomcheck::launch {

static_assert(sweep_values == atomcheck_sweep_values);
static_assert(atomcheck_sweep_block * atomcheck_sweep_cell_bytes <= atomcheck_max_shared_window);

Image sweep_image(const Semantics& semantics, Space space, std::uint32_t first_operand,
                  std::uint32_t operands) {
  constexpr unsigned no_magnitude = 0x8000;
  const unsigned first_infinite =
      is_float(semantics.format) ? static_cast<unsigned>(infinity(semantics.format)) : no_magnitude;
  const AtomcheckSweep sweep{
      .atomcheck_first_operand = first_operand,
      .atomcheck_operands = operands,
      .atomcheck_cells = sizeof sweep,
      .atomcheck_stored = sizeof sweep + sweep_values * atomcheck_sweep_cell_bytes,
      .atomcheck_first_nan = moves_bits(semantics.op) ? no_magnitude : first_infinite + 1,
      .atomcheck_too_large = semantics.finite_values ? first_infinite : no_magnitude,
      .atomcheck_returns_old = semantics.returns == Returns::old_value,
      .atomcheck_returns_new = semantics.returns == Returns::new_value,
      .atomcheck_is_cas = semantics.op == Op::cas};

  Image image{.space = space,
              .blocks = sweep_values / atomcheck_sweep_block,
              .threads_per_block = atomcheck_sweep_block};
  image.arena.resize(sweep.atomcheck_stored + 2 * sweep_values * operands);
  std::memcpy(image.arena.data(), &sweep, sizeof sweep);
  return image;
}

SweepResult read_sweep(const std::vector<std::uint8_t>& arena) {
  AtomcheckSweep sweep{};
  std::memcpy(&sweep, arena.data(), sizeof sweep);
  SweepResult result{.stored = std::span(arena).subspan(sweep.atomcheck_stored),
                     .has_more_oddities = sweep.atomcheck_oddity_count > atomcheck_most_oddities};
  const std::span kept(sweep.atomcheck_oddities,
                       std::min<unsigned>(sweep.atomcheck_oddity_count, atomcheck_most_oddities));
  for (const unsigned pair : kept) result.oddities.push_back({pair & 0xffff, pair >> 16});
  return result;
}

Case case_of_pair(const Semantics& semantics, Space space, Pair pair, std::uint32_t index) {
  Case input{.space = space, .count = 2, .calls = {{.index = index, .operand = pair.operand}}};
  input.initial.assign(atomcheck_sweep_cell_bytes, atomcheck_sweep_neighbour & 0xff);
  store(input.initial, 2 * index, semantics.format, pair.old);
  if (semantics.op == Op::cas) {
    input.calls[0].expected = pair.operand;
    input.calls[0].operand = pair.operand ^ 0xffff;
  }
  return input;
}

}  // namespace atomcheck::launch
