#include "judge/numbered_values.h"

#include <algorithm>

#include "oracle/cell.h"
#include "support/hash.h"

namespace atomcheck::judge {

std::size_t NumberedValues::Hash::operator()(CellBits value) const {
  return mix(static_cast<Bits>(value), static_cast<Bits>(value >> 64));
}

NumberedValues::NumberedValues(const Semantics& semantics, Equivalence equivalence)
    : semantics_(semantics),
      equivalence_(equivalence),
      cell_(cell_fields(semantics)),
      operand_(operand_fields(semantics)) {}

CellBits NumberedValues::canonical(const Fields& fields, CellBits value) const {
  return fields.filled([&](const Field& field) {
    const Format lane = field.format;
    Bits bits = field.in(value);
    if (equivalence_.nans && is_nan(lane, bits)) return quiet_nan(lane);
    if (equivalence_.subnormals && is_subnormal(lane, bits)) bits &= sign_bit(lane);
    return equivalence_.zeros && is_zero(lane, bits) ? 0 : bits;
  });
}

Bits NumberedValues::number_of(CellBits value) {
  const auto [entry, is_new] = numbers_.try_emplace(value, values_.size());
  if (is_new) values_.push_back(value);
  return entry->second;
}

Bits NumberedValues::result(const Operation& call, Bits old) {
  const CellBits held = value_of(old);
  const CellBits operand = value_of(call.operand);
  met_undefined_ = met_undefined_ || !oracle::is_defined(semantics_, held, operand);
  if (call.op == semantics_.op) {
    return number_cell(oracle::apply(semantics_, held, operand, value_of(call.expected)));
  }
  return number_cell(oracle::apply({semantics_.format, call.op}, held, operand));
}

void NumberedValues::append_results(const Operation& call, Bits old, std::vector<Bits>& numbers) {
  const CellBits held = value_of(old);
  const CellBits operand = value_of(call.operand);
  met_undefined_ = met_undefined_ || !oracle::is_defined(semantics_, held, operand);
  for (const CellBits product : oracle::complex_products(semantics_.format, held, operand)) {
    const Bits number = number_cell(product);
    if (std::ranges::count(numbers, number) == 0) numbers.push_back(number);
  }
}

}  // namespace atomcheck::judge
