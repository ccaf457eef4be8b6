#include "judge/rules.h"

#include <algorithm>

#include "judge/numbered_values.h"
#include "oracle/oracle.h"

namespace atomcheck::judge {
namespace {

void insert_once(std::vector<Bits>& values, Bits value) {
  if (std::ranges::find(values, value) == values.end()) values.push_back(value);
}

Bits flushed(Format format, Bits value) {
  return is_subnormal(format, value) ? value & sign_bit(format) : value;
}

// How many floats lie between zero and the value, with its sign.
std::int64_t ordinal_of(Format format, Bits value) {
  const auto size = static_cast<std::int64_t>(magnitude(format, value));
  return (value & sign_bit(format)) != 0 ? -size : size;
}

void append_within(Format format, Bits centre, unsigned ulp, std::vector<Bits>& values) {
  const std::int64_t middle = ordinal_of(format, centre);
  for (std::int64_t ordinal = middle - ulp; ordinal <= middle + ulp; ++ordinal) {
    const auto size = static_cast<Bits>(std::abs(ordinal));
    if (size > infinity(format)) continue;
    if (ordinal >= 0) insert_once(values, size);
    if (ordinal <= 0) insert_once(values, size | sign_bit(format));
  }
}

}  // namespace

Rules::Rules(const Cell& cell, const Tolerance& tolerance) : cell_(cell), tolerance_(tolerance) {
  const auto family = [](const Operation& call) { return is_sum(call.op) ? Op::add : call.op; };
  if (!cell.operations.empty()) common_op_ = family(cell.operations.front());
  bool computes = false;
  bool rounds = false;
  for (const Operation& call : cell.operations) {
    if (common_op_ != family(call)) common_op_.reset();
    computes = computes || !moves_bits(call.op);
    rounds = rounds || is_arithmetic(call.op);
  }
  computes_floats_ = computes && is_float(cell.format) && lanes_of(cell.format) == 1;
  if (!computes_floats_ || !rounds) tolerance_.ulp = 0;
  has_choices_ = (computes_floats_ && facts(cell.format).may_saturate) ||
                 (cell.numbered != nullptr && cell.numbered->has_choices());
}

Rules Rules::under(KindSet caveats) const {
  Rules changed = *this;
  changed.tolerance_.caveats = caveats;
  return changed;
}

bool Rules::is_exact() const {
  const bool lenient = equates_zeros() || allows(Kind::flushes_subnormals) ||
                       allows(Kind::nan_order) || tolerance_.ulp > 0;
  return !has_choices_ && (!computes_floats_ || !lenient);
}

bool Rules::is_float_arithmetic() const {
  return computes_floats_ && common_op_ && is_arithmetic(*common_op_);
}

bool Rules::equates_zeros() const {
  return computes_floats_ && (allows(Kind::zero_sign) || allows(Kind::neighbour_canonicalised));
}

Bits Rules::canonical(Bits value) const {
  return computes_floats_ && is_nan(cell_.format, value) ? quiet_nan(cell_.format) : value;
}

Bits Rules::after_canonicalising(Bits held) const {
  const bool exposed = computes_floats_ && allows(Kind::neighbour_canonicalised);
  return exposed && is_zero(cell_.format, held) ? 0 : held;
}

Bits Rules::strict_result(const Operation& call, Bits old) const {
  if (cell_.numbered != nullptr) return cell_.numbered->result(call, old);
  const Bits result =
      oracle::apply(cell_.format, call.op, old, canonical(call.operand),
                    call.op == Op::cas ? canonical(call.expected) : 0, tolerance_.nan);
  return has_choices_ ? canonical(result) : result;
}

bool Rules::is_approximate(const Operation& call, Bits old) const {
  const Format format = cell_.format;
  const auto ordinary = [&](Bits value) {
    return is_finite(format, value) && (is_sum(call.op) || !is_zero(format, value));
  };
  return tolerance_.ulp > 0 && is_arithmetic(call.op) && ordinary(old) && ordinary(call.operand);
}

void Rules::append_rounded(const Operation& call, Bits old, std::vector<Bits>& values) const {
  const Format format = cell_.format;
  const Bits result = strict_result(call, old);
  insert_once(values, result);
  if (is_approximate(call, old)) {
    append_within(format, result, std::min(tolerance_.ulp, max_enumerated_ulp), values);
  }
  if (may_saturate()) {
    const Bits unlimited = oracle::apply(format, call.op, old, call.operand, 0, tolerance_.nan);
    const auto largest = oracle::saturated(format, call.op, old, call.operand, unlimited);
    if (largest) insert_once(values, *largest);
  }
  if (allows(Kind::nan_order) && is_min_or_max(call.op)) {
    for (const NanRule rule : {NanRule::ignore, NanRule::propagate}) {
      insert_once(values, oracle::apply(format, call.op, old, call.operand, 0, rule));
    }
  }
  if (allows(Kind::flushes_subnormals) && is_arithmetic(call.op) &&
      magnitude(format, result) == smallest_normal(format) &&
      oracle::is_tiny(format, call.op, old, call.operand)) {
    insert_once(values, result & sign_bit(format));
  }
}

void Rules::append_results(const Operation& call, Bits old, std::vector<Bits>& values) const {
  const Format format = cell_.format;
  append_rounded(call, old, values);
  if (!allows(Kind::flushes_subnormals)) return;
  if (!is_subnormal(format, old) && !is_subnormal(format, call.operand)) return;

  Operation zeroed = call;
  zeroed.operand = flushed(format, call.operand);
  append_rounded(zeroed, old, values);
  append_rounded(call, flushed(format, old), values);
  append_rounded(zeroed, flushed(format, old), values);
  // A comparison that flushes sees two zeros, and may then keep either value as it is.
  if (is_min_or_max(call.op) && is_zero(format, flushed(format, old)) &&
      is_zero(format, zeroed.operand)) {
    insert_once(values, old);
    insert_once(values, call.operand);
  }
}

void Rules::results(const Operation& call, Bits old, std::vector<Bits>& values) const {
  values.clear();
  if (is_exact() || moves_bits(call.op)) {
    values.push_back(strict_result(call, old));
    return;
  }
  if (cell_.numbered != nullptr) return cell_.numbered->append_results(call, old, values);
  append_results(call, old, values);
  const Format format = cell_.format;
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Bits value = values[index];
    if (allows(Kind::flushes_subnormals)) insert_once(values, flushed(format, value));
    if (allows(Kind::zero_sign) && is_zero(format, value)) {
      insert_once(values, value ^ sign_bit(format));
    }
  }
}

void Rules::steps(const Operation& call, Bits old, std::vector<Bits>& values) const {
  values.clear();
  if (cell_.returns == Returns::success && call.returned != success_of(call, old)) return;
  if (cell_.returns != Returns::old_value || may_return(call, old)) results(call, old, values);
  if (cell_.returns == Returns::new_value) {
    std::erase_if(values, [&](Bits value) { return !may_return(call, value); });
  }
  if (after_canonicalising(old) != old) {
    std::vector<Bits> more;
    steps(call, after_canonicalising(old), more);
    for (const Bits value : more) insert_once(values, value);
  }
}

bool Rules::may_store(const Operation& call, Bits old, Bits stored) const {
  const Format format = cell_.format;
  if (is_approximate(call, old) && !is_nan(format, stored)) {
    const std::int64_t right = ordinal_of(format, strict_result(call, old));
    const std::int64_t given = ordinal_of(format, stored);
    if (right - tolerance_.ulp <= given && given <= right + tolerance_.ulp) return true;
  }
  std::vector<Bits> values;
  results(call, old, values);
  return std::ranges::find(values, stored) != values.end();
}

bool Rules::may_return(const Operation& call, Bits held) const {
  const Format format = cell_.format;
  if (canonical(call.returned) == held) return true;
  if (is_exact() || moves_bits(call.op) || !is_zero(format, call.returned)) return false;
  const Bits seen = allows(Kind::flushes_subnormals) ? flushed(format, held) : held;
  return seen == call.returned || (allows(Kind::zero_sign) && is_zero(format, seen));
}

bool Rules::may_end_at(Bits held) const {
  return held == final() || after_canonicalising(held) == final();
}

}  // namespace atomcheck::judge
