#include "symbolic/claim.h"

#include <algorithm>
#include <bit>

#include "launch/image.h"
#include "symbolic/floats.h"
#include "symbolic/term_math.h"

namespace atomcheck::symbolic {
namespace {

constexpr unsigned int_bits = 31;  // an index or a count is a positive int
constexpr unsigned shared_memory_bits = 18;

Bits shared_window_address(const ir::Program& program) {
  const auto window = std::find_if(
      program.variables.begin(), program.variables.end(), [](const ir::Variable& variable) {
        return variable.name.find(launch::shared_window_name) != std::string::npos;
      });
  // A call that never touches its cell leaves no window in the kernel.
  return ir::shared_window + (window == program.variables.end() ? 0 : window->address);
}

// A global view may be anywhere but at null, or where the IR keeps its own windows and variables.
Term is_ordinary_memory(Term base) {
  constexpr Bits margin = Bits{1} << 36;  // more than any view's length
  const Term is_below = at_most(base, result_address - margin) & !at_most(base, ir::window_size);
  return is_below | !at_most(base, ir::local_window + margin);
}

bool is_integer_division(const Semantics& semantics) {
  return semantics.op == Op::div && !is_float(semantics.format);
}

Term arithmetic_result(const Claim& claim, Term old, Term operand, NanRule nan) {
  const TermMath math{&claim.terms(), lane_format(claim.semantics.format), nan};
  return step_of<TermMath, Term>(claim.semantics.op)(math, old, operand, claim.expected);
}

// Whether the claim says nothing about a call that finds `old`.
Term is_exempt(const Claim& claim, Term old, Term operand, Term result) {
  const Type type = cell_type(claim);
  if (is_integer_division(claim.semantics) && ir::is_signed(type)) {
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
      const Term result = arithmetic_result(claim, left, right, policy.nan);
      found = found | counts_as_same(claim, policy, stored, result) |
              counts_as_same(claim, policy, stored, flushed(type, result));
    }
  }
  return found | is_flushed_at_the_edge(claim, flushed(type, old), flushed(type, operand), stored);
}

}  // namespace

Claim make_claim(Terms& terms, const ir::Program& program, Space space,
                 const Semantics& semantics) {
  const unsigned width = width_of(semantics.format);
  const auto size_bits = static_cast<unsigned>(std::countr_zero(bytes_of(semantics.format)));
  const bool shared = space == Space::shared;
  const Term place = terms.variable((shared ? shared_memory_bits : 63) - size_bits) << size_bits;

  Claim claim{semantics, space};
  claim.base = shared ? place + shared_window_address(program) : place;
  claim.index = terms.variable(shared ? shared_memory_bits : int_bits);
  claim.count = terms.variable(shared ? shared_memory_bits : int_bits);
  claim.target = claim.base + (claim.index << size_bits);
  claim.operand = terms.variable(width);
  claim.expected = semantics.op == Op::cas ? terms.variable(width) : terms.constant(0);
  claim.first_cell = terms.variable(width);
  claim.parameters = {shared ? terms.constant(0) : place,
                      claim.index,
                      claim.count,
                      claim.operand,
                      claim.expected,
                      terms.constant(result_address),
                      place,
                      terms.constant(0),
                      terms.constant(0)};

  const Term is_placed = shared ? terms.constant(1) : is_ordinary_memory(place);
  claim.layout = is_placed & !at_most(claim.count, claim.index);
  claim.precondition = is_admissible(claim, claim.operand) & is_admissible(claim, claim.expected) &
                       is_admissible(claim, claim.first_cell);
  if (is_integer_division(semantics)) {
    claim.precondition = claim.precondition & !equal(claim.operand, 0);
  }
  return claim;
}

std::vector<std::string> assumptions_of(const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  std::vector<std::string> assumptions{
      "the array is aligned to its element's size, in an allocation that is aligned to 16 bytes"};
  if (semantics.scope == Scope::block) assumptions.emplace_back("all callers are in one block");
  if (semantics.finite_values) assumptions.emplace_back("no operand, cell or result is Inf or NaN");
  if (semantics.format == Format::boolean) assumptions.emplace_back("a bool's byte is 0 or 1");
  if (is_integer_division(semantics)) {
    assumptions.emplace_back("no call divides by 0, or the least integer by -1");
  }
  return assumptions;
}

Term is_admissible(const Claim& claim, Term value) {
  const Format format = claim.semantics.format;
  if (format == Format::boolean) return at_most(value, 1);
  Term admissible = claim.terms().constant(1);
  if (!claim.semantics.finite_values) return admissible;
  const Format lane = lane_format(format);
  for (unsigned position = 0; position < width_of(format); position += width_of(lane)) {
    admissible = admissible & holds_finite(type_of(lane), bits_at(value, position, width_of(lane)));
  }
  return admissible;
}

unsigned cells_in_target(const Claim& claim) {
  return claim.semantics.op == Op::cas ? 1 : lanes_of(claim.semantics.format);
}

Term cell_of(const Claim& claim, Term value, unsigned cell) {
  const unsigned width = width_of(claim.semantics.format) / cells_in_target(claim);
  return bits_at(value, cell * width, width);
}

Type cell_type(const Claim& claim) {
  return type_of(lane_format(claim.semantics.format));
}

Term correct_result(const Claim& claim, unsigned cell, Term old, NanRule nan) {
  return arithmetic_result(claim, old, cell_of(claim, claim.operand, cell), nan);
}

Term may_store(const Claim& claim, const Policy& policy, unsigned cell, Term old, Term stored) {
  const Term result = correct_result(claim, cell, old, policy.nan);
  if (moves_bits(claim.semantics.op)) return equal(stored, result);

  const Term operand = cell_of(claim, claim.operand, cell);
  Term allowed =
      counts_as_same(claim, policy, stored, result) | is_exempt(claim, old, operand, result);
  if (policy.caveats.contains(Kind::flushes_subnormals)) {
    allowed = allowed | is_flushed_result(claim, policy, old, operand, stored);
  }
  if (policy.caveats.contains(Kind::nan_order)) {
    Policy opposite = policy;
    opposite.caveats.erase(Kind::nan_order);
    opposite.nan = policy.nan == NanRule::ignore ? NanRule::propagate : NanRule::ignore;
    allowed = allowed | may_store(claim, opposite, cell, old, stored);
  }
  return allowed;
}

Term may_return(const Claim& claim, const Policy& policy, Term due, Term returned) {
  if (moves_bits(claim.semantics.op)) return equal(returned, due);
  const Term same = counts_as_same(claim, policy, returned, due);
  if (!policy.caveats.contains(Kind::flushes_subnormals)) return same;
  return same | counts_as_same(claim, policy, returned, flushed(cell_type(claim), due));
}

}  // namespace atomcheck::symbolic
