#include "judge/implicit.h"

#include "judge/final_value.h"
#include "judge/sensitivity.h"

namespace atomcheck::judge {

std::optional<PlanFinals> finals_of(const ImplicitCase& input, const Semantics& semantics) {
  PlanFinals finals;
  if (semantics.returns != Returns::none) return finals;
  if (semantics.ulp != 0) return std::nullopt;
  std::vector<Operation> calls(input.placement.calls_per_cell);
  auto next = input.arguments.begin();
  for (const Bits initial : input.initials) {
    for (std::uint64_t thread = 0; thread < calls.size(); ++thread, ++next) {
      calls[thread] = {.thread = thread,
                       .op = semantics.op,
                       .operand = next->operand,
                       .expected = next->expected};
    }
    Cell cell{semantics.format, Returns::none, initial, 0, calls};
    cell.final = fold(Rules(cell, {}));
    const Rules rules(cell, {});
    if (!is_order_independent(rules)) return std::nullopt;
    finals.values.push_back(cell.final);
    finals.are_sensitive = finals.are_sensitive && is_sensitive(rules);
  }
  return finals;
}

}  // namespace atomcheck::judge
