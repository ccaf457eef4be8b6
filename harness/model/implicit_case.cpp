#include "model/implicit_case.h"

#include <algorithm>

namespace atomcheck {

Case expand(const ImplicitCase& input) {
  const Placement& placement = input.placement;
  const std::uint32_t threads = input.threads();
  const std::uint32_t full_rounds = placement.calls() / threads;
  const std::uint32_t callers_in_last = placement.calls() % threads;
  Case whole = input.frame;
  whole.calls.resize(placement.calls());
  for (std::uint32_t cell = 0; cell < placement.cells; ++cell) {
    for (std::uint32_t position = 0; position < placement.calls_per_cell; ++position) {
      const std::uint32_t turn = placement.turn_of(cell, position);
      const std::uint32_t thread = turn % threads;
      const std::uint32_t round = turn / threads;
      const auto& [operand, expected] = input.arguments[placement.arguments_of(cell, position)];
      whole.calls[thread * full_rounds + std::min(thread, callers_in_last) + round] = {
          thread, round, input.first_cell + cell, Role::subject, operand, expected};
    }
  }
  return whole;
}

}  // namespace atomcheck
