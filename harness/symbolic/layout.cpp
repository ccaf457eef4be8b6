#include "symbolic/layout.h"

#include <algorithm>

#include "symbolic/lane_numbers.h"
#include "symbolic/live_values.h"
#include "symbolic/rewriting.h"
#include "symbolic/slices.h"

namespace atomcheck::symbolic {

Term layout_of(const Path& path) {
  Term layout = path.terms().constant(1);
  for (const Term fact : path.facts) {
    if (is_of_layout(fact)) layout = layout & fact;
  }
  return layout;
}

Term settled(const Claim& claim, Solver& solver, const Path& path, Term term) {
  if (!is_of_layout(term)) return term;
  const bool has_table = claim.lane_numbers && term->sources == from_lanes;
  if (has_table) term = claim.lane_numbers->simplest(term);
  if (term->is_constant()) return term;
  const bool is_narrowed = std::ranges::any_of(path.facts, [&](Term fact) {
    return is_of_layout(fact) && (fact->sources & term->sources) != 0;
  });
  if (!is_narrowed && (has_table || !claim.is_of_a_warp())) return term;
  const std::optional<Bits> value = solver.only_value_of(term, layout_of(path));
  return value ? claim.terms().constant(*value) : term;
}

Term unless_a_hash(const Claim& claim, Term term) {
  constexpr Bits largest_stride = Bits{1} << 24;
  if (!claim.is_of_few_lanes() || term->sources != from_addresses ||
      constant_operand(term, Primitive::mul).value_or(0) <= largest_stride)
    return term;
  return claim.terms().numbered_variable(term->id, term->width, from_hashes);
}

void settle_registers(const Code& code, const Claim& claim, Solver& solver, Path& path) {
  Rewriter settle(from_layout, [&](Term part) -> std::optional<Term> {
    const Term value = settled(claim, solver, path, part);
    if (!value->is_constant()) return std::nullopt;
    return path.pinned[part] = value;
  });
  change_live_values(code, path, [&](const Slot&, Term value) { return settle(value); });
}

}  // namespace atomcheck::symbolic
