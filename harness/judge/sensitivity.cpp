#include "judge/sensitivity.h"

#include <algorithm>

#include "judge/final_value.h"

namespace atomcheck::judge {
namespace {

// Whether each operand of an `or` sets a bit, or of an `and` clears one, that nothing else does.
bool each_owns_a_bit(const Cell& cell, Op op) {
  const Bits flip = op == Op::bit_and ? mask_of(cell.format) : 0;
  Bits seen = cell.initial ^ flip;
  Bits shared = 0;
  for (const Operation& call : cell.operations) {
    shared |= seen & (call.operand ^ flip);
    seen |= call.operand ^ flip;
  }
  return std::ranges::all_of(cell.operations, [&](const Operation& call) {
    return ((call.operand ^ flip) & ~shared) != 0;
  });
}

}  // namespace

bool is_sensitive(const Rules& rules) {
  const Cell& cell = rules.cell();
  if (cell.operations.size() == 1) {
    return !rules.may_store(cell.operations.front(), rules.initial(), rules.initial());
  }
  const std::optional<Op> op = rules.common_op();
  const bool has_bits = cell.numbered == nullptr;
  if (has_bits && (op == Op::bit_and || op == Op::bit_or) && each_owns_a_bit(cell, *op))
    return true;
  const bool tells_old = cell.returns == Returns::old_value;

  // A call that keeps what it found is not missed. With no old values: if the other calls had
  // reached the final value by themselves, this one would have kept that.
  std::vector<Bits> results;
  return (tells_old || is_order_independent(rules)) &&
         std::ranges::none_of(cell.operations, [&](const Operation& call) {
           const Bits held = tells_old ? rules.canonical(call.returned) : rules.final();
           rules.results(call, held, results);
           return std::ranges::count(results, held) > 0;
         });
}

}  // namespace atomcheck::judge
