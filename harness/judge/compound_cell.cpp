#include "judge/compound_cell.h"

#include <utility>

#include "judge/caveats.h"
#include "judge/numbered_values.h"

namespace atomcheck::judge {
namespace {

Decision decide_wide_vector(const Semantics& semantics, const CompoundCell& cell,
                            const Tolerance& tolerance) {
  Decision all{.sensitive = true};
  std::vector<Operation> calls;
  for (const Field& lane : Fields(semantics.format)) {
    calls.clear();
    for (const CompoundOperation& operation : cell.operations) {
      Operation& call = calls.emplace_back(operation.call);
      call.operand = lane.in(operation.operand);
      call.returned = lane.in(operation.returned);
    }
    const Cell part{lane.format, semantics.returns, lane.in(cell.initial), lane.in(cell.final),
                    calls};
    add_lane(all, decide(part, tolerance), lane.offset);
  }
  return all;
}

Decision decide_numbered(const Semantics& semantics, const CompoundCell& cell,
                         const Tolerance& tolerance, Equivalence equivalence) {
  NumberedValues values(semantics, equivalence);
  std::vector<Operation> calls;
  calls.reserve(cell.operations.size());
  for (const CompoundOperation& operation : cell.operations) {
    Operation& call = calls.emplace_back(operation.call);
    call.operand = values.number_operand(operation.operand);
    call.expected = values.number_cell(operation.expected);
    if (semantics.returns != Returns::success)
      call.returned = values.number_cell(operation.returned);
  }
  Decision decision = decide({Format::u64, semantics.returns, values.number_cell(cell.initial),
                              values.number_cell(cell.final), calls, &values},
                             tolerance);
  if (decision.legality == Legality::illegal && values.met_undefined()) return {Legality::unknown};

  for (Violation& violation : decision.violations) {
    if (semantics.returns == Returns::success && violation.kind == Kind::wrong_return) continue;
    for (std::optional<CellBits>* number : {&violation.expected, &violation.observed}) {
      if (*number) *number = values.value_of(static_cast<Bits>(**number));
    }
  }
  return decision;
}

// A reference may look at a NaN's bits, so they count at first. After that the caveats on floats
// are tried, fewest first.
Decision decide_float_reference(const Semantics& semantics, const CompoundCell& cell,
                                const Tolerance& tolerance) {
  Decision strict = decide_numbered(semantics, cell, tolerance, {});
  if (strict.legality == Legality::ok) return strict;
  Decision any_nan = decide_numbered(semantics, cell, tolerance, {.nans = true});
  if (any_nan.legality != Legality::illegal) return any_nan;
  if (strict.legality != Legality::illegal) return strict;

  for (const KindSet caveats : {KindSet{Kind::zero_sign}, KindSet{Kind::flushes_subnormals},
                                KindSet{Kind::zero_sign, Kind::flushes_subnormals}}) {
    if ((tolerance.caveats | caveats) != tolerance.caveats) continue;
    const Equivalence equivalence{true, caveats.contains(Kind::zero_sign),
                                  caveats.contains(Kind::flushes_subnormals)};
    Decision lenient = decide_numbered(semantics, cell, tolerance, equivalence);
    if (lenient.legality == Legality::unknown) return lenient;
    if (lenient.legality == Legality::ok) return explained_by(caveats, any_nan.violations.front());
  }
  return strict;
}

Decision decide_reference(const Semantics& semantics, const CompoundCell& cell,
                          const Tolerance& tolerance) {
  const bool has_floats = cell_fields(semantics).has_floats();
  Decision decision = has_floats ? decide_float_reference(semantics, cell, tolerance)
                                 : decide_numbered(semantics, cell, tolerance, {});
  const bool is_clean = decision.legality == Legality::ok && decision.violations.empty();
  return semantics.reference_may_differ && !is_clean ? Decision{Legality::unknown} : decision;
}

}  // namespace

bool is_compound(const Semantics& semantics) {
  return !has_lane_arithmetic(semantics) || bytes_of(semantics.format) > sizeof(Bits);
}

Decision decide_compound(const Semantics& semantics, const CompoundCell& cell,
                         const Tolerance& tolerance) {
  if (semantics.op == Op::reference) return decide_reference(semantics, cell, tolerance);
  if (has_lane_arithmetic(semantics) && !facts(semantics.op).ties_lanes) {
    return decide_wide_vector(semantics, cell, tolerance);
  }
  // The sign of a zero in a complex product varies with the way that it is worked out.
  return decide_numbered(semantics, cell, tolerance, {.zeros = semantics.op == Op::complex_mul});
}

}  // namespace atomcheck::judge
