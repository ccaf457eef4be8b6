#include "symbolic/claim.h"

#include <algorithm>
#include <bit>

#include "ir/function.h"
#include "launch/image.h"
#include "model/fields.h"
#include "symbolic/floats.h"
#include "symbolic/independence.h"
#include "symbolic/lane_numbers.h"
#include "symbolic/regrouping.h"
#include "symbolic/rewriting.h"
#include "symbolic/term_math.h"

namespace atomcheck::symbolic {
namespace {

constexpr unsigned int_bits = 31;  // an index or a count is a positive int
constexpr unsigned wide_index_bits = 40;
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
  constexpr Bits margin = Bits{1} << (wide_index_bits + 4);  // no view is longer
  const Term is_below =
      at_most(base, ir::result_address - margin) & !at_most(base, ir::window_size);
  return is_below | !at_most(base, ir::local_window + margin);
}

bool is_integer_division(const Semantics& semantics) {
  return semantics.op == Op::div && !is_float(semantics.format);
}

Term holds_admissible_fields(const Semantics& semantics, const Fields& fields, Wide value) {
  Term admissible = value.low->terms->constant(1);
  for (const Field& field : fields) {
    const Term bits = bits_at(value, 8 * field.offset, width_of(field.format));
    if (field.format == Format::boolean) admissible = admissible & at_most(bits, 1);
    if (!semantics.finite_values || !is_float(field.format)) continue;
    admissible =
        admissible & at_most(bits & (sign_bit(field.format) - 1), infinity(field.format) - 1);
  }
  return admissible;
}

// An array, and an element of it.
struct View {
  // It is in the same array as `other`, if that is not null.
  View(Terms& terms, const ir::Program& program, const Setting& setting, const View* other) {
    const auto size_bits =
        static_cast<unsigned>(std::countr_zero(bytes_of(setting.semantics.format)));
    const bool shared = setting.space == Space::shared;
    const unsigned index_bits = shared                   ? shared_memory_bits
                                : setting.has_wide_index ? wide_index_bits
                                                         : int_bits;
    place = terms.variable((shared ? shared_memory_bits : 63) - size_bits, from_addresses)
            << size_bits;
    if (other != nullptr) place = other->place;
    base = shared ? place + shared_window_address(program) : place;
    // For a call that cannot tell one array from another, the shortest is the hardest.
    index = setting.sees_array ? terms.variable(index_bits, from_addresses) : terms.constant(0);
    count = setting.sees_array ? terms.variable(index_bits, from_addresses) : terms.constant(1);
    if (other != nullptr) count = other->count;
    target = base + (index << size_bits);
    is_valid = (shared ? terms.constant(1) : is_ordinary_memory(place)) & !at_most(count, index);
  }

  Term place, base, index, count, target, is_valid;
};

// A variable for each lane keeps the queries about one lane apart from those about the others.
Wide operand_variable(Terms& terms, const Semantics& semantics, Sources source) {
  const unsigned width = 8 * operand_bytes(semantics);
  if (!has_lane_arithmetic(semantics) || lanes_of(semantics.format) == 1)
    return wide_variable(terms, width, source);
  const unsigned lane = width_of(lane_format(semantics.format));
  Wide operand = terms.constant(0);
  for (unsigned position = 0; position < width; position += lane) {
    Term& half = position < 64 ? operand.low : operand.high;
    half = half | terms.variable(lane, source) << position % 64;
  }
  return operand;
}

std::vector<Term> parameters_of(const Caller& caller, const std::array<Term, 3>& view) {
  const auto& [place, index, count] = view;
  return {place,
          index,
          count,
          caller.operand.low,
          caller.expected.low,
          place->terms->constant(ir::result_address),
          place,
          caller.operand.high,
          caller.expected.high};
}

void add_precondition(Claim& claim, Term fact) {
  if (fact->is(1)) return;
  for (const Term part : joined_by(Primitive::bit_and, fact)) claim.preconditions.push_back(part);
}

void add_caller(Claim& claim, Term lane) {
  Terms& terms = claim.terms();
  const Semantics& semantics = claim.semantics;
  const Sources source = Sources{1} << claim.callers.size();
  const Wide operand = operand_variable(terms, semantics, source);
  const Wide expected = semantics.op == Op::cas
                            ? wide_variable(terms, width_of(semantics.format), source)
                            : terms.constant(0);
  Caller& caller = claim.callers.emplace_back(Caller{lane, true, operand, expected});
  caller.parameters = parameters_of(caller, claim.views.front());
  add_precondition(claim, is_admissible(claim, expected));
  add_precondition(claim, holds_admissible_fields(semantics, operand_fields(semantics), operand));
  if (is_integer_division(semantics))
    add_precondition(claim, !equal(operand, Wide(terms.constant(0))));
}

}  // namespace

Wide Formula::of(Wide old_value, Wide operand_value) const {
  std::map<Term, Term> arguments;
  for (const auto& [variable, value] : {std::pair(old.low, old_value.low),
                                        {old.high, old_value.high},
                                        {operand.low, operand_value.low},
                                        {operand.high, operand_value.high}}) {
    if (!variable->is_constant()) arguments[variable] = value;
  }
  Rewriter call(arguments);
  return {call(result.low), call(result.high)};
}

Claim make_claim(Terms& terms, const ir::Program& program, const Setting& setting, unsigned lanes,
                 Target kind) {
  std::vector<View> views;
  while (views.size() <
         (lanes == 0 || setting.semantics.collective != Collective::none ? 1 : lanes))
    views.push_back(View(terms, program, setting,
                         setting.sees_array && !views.empty() ? &views.front() : nullptr));
  const View& own = views.front();
  Claim claim{
      setting, kind, own.base, own.index, own.count, own.target, terms.variable(5, from_addresses)};
  claim.has_lanes = lanes != 0;
  claim.layout = terms.constant(1);
  for (const View& view : views) {
    claim.layout = claim.layout & view.is_valid;
    for (const View& earlier : std::span(views).first(claim.views.size()))
      claim.layout = claim.layout & !equal(view.target, earlier.target);
    if (kind == Target::lone_half && !claim.views.empty())
      claim.layout = claim.layout & !equal(view.target >> 2, own.target >> 2);
    claim.views.push_back({view.place, view.index, view.count});
  }
  claim.first_cell = wide_variable(terms, width_of(setting.semantics.format), from_launch);
  add_precondition(claim, is_admissible(claim, claim.first_cell));

  std::vector<Term> numbers;
  while (numbers.size() < std::max(lanes, 1U)) {
    const Term lane =
        lanes == warp_size ? terms.constant(numbers.size()) : terms.variable(5, from_lanes);
    if (!numbers.empty()) claim.layout = claim.layout & !at_most(lane, numbers.back());
    numbers.push_back(lane);
    add_caller(claim, lane);
  }
  if (lanes != 0 && lanes <= LaneNumbers::most_lanes)
    claim.lane_numbers = std::make_shared<LaneNumbers>(numbers);
  return claim;
}

Claim spread_over(Claim claim, const Spread& spread) {
  for (unsigned index = 0; index < spread.cells.size(); ++index) {
    Caller& caller = claim.callers[index];
    caller.on_target = spread.cells[index] == 0;
    Caller given = caller;
    std::array<Term, 3> view = claim.views.at(spread.cells[index]);
    if (claim.kind == Target::word) {
      caller.half = spread.high >> index & 1;
      given.operand = bits_at(caller.operand, 16 * *caller.half, 16);
      const Term is_high = caller.on_target
                               ? claim.terms().constant(*caller.half)
                               : claim.terms().numbered_variable(index, 1, from_addresses);
      view[0] = view[0] | is_high << 1;
    }
    caller.parameters = parameters_of(given, view);
  }
  return claim;
}

bool may_end_early(const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  return claim.callers.size() > 1 && semantics.returns == Returns::none &&
         semantics.order == Order::relaxed && combiner_of(claim);
}

std::vector<std::string> assumptions_of(const Claim& claim) {
  const Semantics& semantics = claim.semantics;
  std::vector<std::string> assumptions{
      "the array is aligned to its element's size, in an allocation that is aligned to 16 bytes"};
  if (semantics.scope == Scope::block) assumptions.emplace_back("all callers are in one block");
  if (claim.callers.size() > 1 && semantics.returns != Returns::none) {
    assumptions.emplace_back(
        "a lane reads nothing older than what another lane has shuffled to it");
  }
  if (may_end_early(claim))
    assumptions.emplace_back(
        "a call that returns nothing may return before another lane has written its update");
  if (claim.views.size() > 1 && claim.sees_array)
    assumptions.emplace_back("lanes that call together are given the same array");
  if (semantics.finite_values) assumptions.emplace_back("no operand, cell or result is Inf or NaN");
  if (semantics.format == Format::boolean) assumptions.emplace_back("a bool's byte is 0 or 1");
  if (is_integer_division(semantics)) {
    assumptions.emplace_back("no call divides by 0, or the least integer by -1");
  }
  return assumptions;
}

Term is_admissible(const Claim& claim, Wide value) {
  return holds_admissible_fields(claim.semantics, cell_fields(claim.semantics), value);
}

bool covers_callers(const Claim& claim, ir::Scope scope, Space space) {
  return space == Space::shared ||
         static_cast<int>(scope) >= static_cast<int>(claim.semantics.scope);
}

}  // namespace atomcheck::symbolic
