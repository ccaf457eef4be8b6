#include "symbolic/specification.h"

#include "model/fields.h"
#include "symbolic/floats.h"
#include "symbolic/term_math.h"

namespace atomcheck::symbolic {
namespace {

bool is_fp8(const Claim& claim) {
  return facts(claim.semantics.format).may_saturate && has_lane_arithmetic(claim.semantics) &&
         !moves_bits(claim.semantics.op);
}

// Whether the cell is a number that the IR has a type for.
bool is_plain_number(const Claim& claim) {
  return has_lane_arithmetic(claim.semantics) && !moves_bits(claim.semantics.op) && !is_fp8(claim);
}

Term arithmetic_result(const Claim& claim, Term old, const Arguments& arguments, NanRule nan) {
  const TermMath math{&claim.terms(), lane_format(claim.semantics.format), nan};
  return step_of<TermMath, Term>(claim.semantics.op)(math, old, arguments.operand.low,
                                                     arguments.expected.low);
}

// Whether the claim says nothing about a call that finds `old`.
Term is_exempt(const Claim& claim, Term old, Term operand, Term result) {
  const Type type = cell_type(claim);
  if (claim.semantics.op == Op::div && ir::is_signed(type)) {
    return equal(old, ir::sign_bit_of(type)) & equal(operand, ir::mask_of(type));
  }
  return claim.semantics.finite_values ? !holds_finite(type, result) : claim.terms().constant(0);
}

Term counts_as_same(const Claim& claim, const Policy& policy, Term a, Term b) {
  const Type type = cell_type(claim);
  const Term same = same_value(type, a, b);
  if (!policy.caveats.contains(Kind::zero_sign)) return same;
  return same | (holds_zero(type, a) & holds_zero(type, b));
}

// Flushing also takes a result that only the lack of subnormal digits rounds up to the smallest
// normal. Twice the result has those digits.
Term is_flushed_at_the_edge(const Claim& claim, Term left, Term right, Term stored) {
  const Type type = cell_type(claim);
  const Op op = claim.semantics.op;
  if (!ir::is_float(type) || (op != Op::mul && op != Op::div)) return claim.terms().constant(0);
  const Primitive primitive = op == Op::mul ? Primitive::mul : Primitive::div;
  const Bits edge = ir::soft::smallest_normal(type);
  const auto is_tiny = [&](Term doubled, Term other) {
    const Term twice = apply(primitive, type, apply(Primitive::add, type, doubled, doubled), other);
    return at_most(magnitude_of(type, twice), 2 * edge - 1);
  };
  Term tiny = is_tiny(left, right);
  if (primitive == Primitive::mul) tiny = tiny | is_tiny(right, left);
  const Term result = apply(primitive, type, left, right);
  return tiny & equal(magnitude_of(type, result), edge) &
         equal(stored, result & ir::sign_bit_of(type));
}

Term is_flushed_result(const Claim& claim, const Policy& policy, Term old, Term operand,
                       Term stored) {
  const Type type = cell_type(claim);
  Term found = claim.terms().constant(0);
  if (is_min_or_max(claim.semantics.op)) {
    // A comparison that flushes sees two zeros, and may then keep either value as it is.
    found = holds_zero(type, flushed(type, old)) & holds_zero(type, flushed(type, operand)) &
            (equal(stored, old) | equal(stored, operand));
  }
  for (const Term left : {old, flushed(type, old)}) {
    for (const Term right : {operand, flushed(type, operand)}) {
      const Term result = arithmetic_result(claim, left, {right, right}, policy.nan);
      found = found | counts_as_same(claim, policy, stored, result) |
              counts_as_same(claim, policy, stored, flushed(type, result));
    }
  }
  return found | is_flushed_at_the_edge(claim, flushed(type, old), flushed(type, operand), stored);
}

Term is_nan_in(Format lane, Term bits) {
  if (!is_float(lane)) return bits->terms->constant(0);
  return !at_most(bits & (sign_bit(lane) - 1), infinity(lane) - (facts(lane).has_infinity ? 0 : 1));
}

// Padding is no part of a value, and arithmetic tells no NaN from another.
Term has_same_fields(const Claim& claim, Wide a, Wide b) {
  Term same = claim.terms().constant(1);
  for (const Field& field : cell_fields(claim.semantics)) {
    const Term mine = bits_at(a, 8 * field.offset, width_of(field.format));
    const Term theirs = bits_at(b, 8 * field.offset, width_of(field.format));
    Term agrees = equal(mine, theirs);
    if (!moves_bits(claim.semantics.op)) {
      agrees = agrees | (is_nan_in(field.format, mine) & is_nan_in(field.format, theirs));
    }
    same = same & agrees;
  }
  return same;
}

// The step of an 8-bit float saturates, and gives the unrounded f32 as its high half.
Term may_overflow_to(const Claim& claim, Term unrounded, Term stored) {
  const Format format = claim.semantics.format;
  const Bits tie = format == Format::e4m3 ? 0x43e8'0001 : 0x4770'0000;  // 464, and 61440
  const Term overflows =
      !(at_most(magnitude_of(Type::f32, unrounded), tie - 1) | holds_nan(Type::f32, unrounded));
  const Term beyond = bits_at(unrounded, 31, 1) << 7 | claim.terms().constant(infinity(format));
  return overflows & has_same_fields(claim, stored, beyond);
}

}  // namespace

unsigned cells_in_target(const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  return has_lane_arithmetic(semantics) && !facts(semantics.op).ties_lanes
             ? lanes_of(semantics.format)
             : 1;
}

Wide cell_of(const Claim& claim, Wide value, unsigned cell) {
  const unsigned width = width_of(claim.semantics.format) / cells_in_target(claim);
  return width > 64 ? value : bits_at(value, cell * width, width);
}

Type cell_type(const Claim& claim) {
  return is_fp8(claim) ? Type::u8 : type_of(lane_format(claim.semantics.format));
}

Arguments arguments_of(const Claim& claim, const Caller& caller, unsigned cell) {
  if (cells_in_target(claim) == 1) return {caller.operand, caller.expected};
  return {cell_of(claim, caller.operand, cell), caller.expected};
}

Wide correct_result(const Claim& claim, const Arguments& arguments, Wide old, NanRule nan) {
  const Semantics& semantics = claim.semantics;
  if (is_plain_number(claim)) return arithmetic_result(claim, old.low, arguments, nan);
  if (is_fp8(claim)) {
    const Term result = claim.step->of(old, arguments.operand).low;
    if (!is_min_or_max(semantics.op) || nan == NanRule::ignore) return result;
    const Term has_nan =
        is_nan_in(semantics.format, old.low) | is_nan_in(semantics.format, arguments.operand.low);
    return select(has_nan, claim.terms().constant(quiet_nan(semantics.format)), result);
  }
  if (claim.step) return claim.step->of(old, arguments.operand);
  const WideTermMath math{&claim.terms(), facts(semantics.format).is_signed};
  if (is_wide_integer(semantics.format) || moves_bits(semantics.op)) {
    return step_of<WideTermMath, Wide>(semantics.op)(math, old, arguments.operand,
                                                     arguments.expected);
  }
  return wide_variable(claim.terms(), width_of(semantics.format));
}

Term may_store(const Claim& claim, const Policy& policy, const Arguments& arguments, Wide old,
               Wide stored) {
  const Wide result = correct_result(claim, arguments, old, policy.nan);
  if (!is_plain_number(claim)) {
    if (moves_bits(claim.semantics.op) && claim.semantics.fields.empty())
      return equal(stored, result);
    const Term same = has_same_fields(claim, stored, result);
    if (!is_fp8(claim)) return same;
    return same | may_overflow_to(claim, claim.step->of(old, arguments.operand).high, stored.low);
  }

  const Term operand = arguments.operand.low;
  Term allowed = counts_as_same(claim, policy, stored.low, result.low) |
                 is_exempt(claim, old.low, operand, result.low);
  if (policy.caveats.contains(Kind::flushes_subnormals)) {
    allowed = allowed | is_flushed_result(claim, policy, old.low, operand, stored.low);
  }
  if (policy.caveats.contains(Kind::nan_order)) {
    Policy opposite = policy;
    opposite.caveats.erase(Kind::nan_order);
    opposite.nan = policy.nan == NanRule::ignore ? NanRule::propagate : NanRule::ignore;
    allowed = allowed | may_store(claim, opposite, arguments, old, stored);
  }
  return allowed;
}

Term may_return(const Claim& claim, const Policy& policy, const Arguments& arguments, Wide old,
                Wide stored, Wide returned) {
  const Returns returns = claim.semantics.returns;
  if (returns == Returns::none) return claim.terms().constant(1);
  if (returns == Returns::success) return equal(returned.low, equal(old, arguments.expected));
  const Wide due = returns == Returns::old_value ? old : stored;
  if (moves_bits(claim.semantics.op) && claim.semantics.fields.empty()) return equal(returned, due);
  if (!is_plain_number(claim)) return has_same_fields(claim, returned, due);
  const Term same = counts_as_same(claim, policy, returned.low, due.low);
  if (!policy.caveats.contains(Kind::flushes_subnormals)) return same;
  return same | counts_as_same(claim, policy, returned.low, flushed(cell_type(claim), due.low));
}

bool stays_needless(const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  if (is_min_or_max(semantics.op)) return true;
  return !is_float(semantics.format) && facts(semantics.op).algebra.commutes &&
         semantics.op != Op::div;
}

}  // namespace atomcheck::symbolic
