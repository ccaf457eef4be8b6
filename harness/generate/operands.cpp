#include "generate/operands.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "oracle/cell.h"
#include "oracle/oracle.h"

namespace atomcheck::generate {
namespace {

bool has_bool_member(const Semantics& semantics) {
  return std::ranges::count(semantics.fields, Format::boolean) > 0 ||
         std::ranges::count(semantics.operand, Format::boolean) > 0;
}

bool is_restricted(const Semantics& semantics) {
  return semantics.finite_values || !oracle::is_total(semantics) || has_bool_member(semantics);
}

bool is_allowed_value(const Semantics& semantics, const Fields& fields, CellBits value) {
  return std::ranges::all_of(fields, [&](const Field& field) {
    if (field.format == Format::boolean) return field.in(value) <= 1;
    return !semantics.finite_values || is_finite(field.format, field.in(value));
  });
}

bool is_admissible_in_order(const Semantics& semantics, CellBits cell,
                            std::span<const Arguments> calls, std::span<const std::size_t> order) {
  const Fields fields = cell_fields(semantics);
  const Fields operands = operand_fields(semantics);
  for (const std::size_t index : order) {
    const auto [operand, expected] = calls[index];
    if (!is_allowed_value(semantics, operands, operand) ||
        !is_allowed_value(semantics, fields, expected) ||
        !oracle::is_defined(semantics, cell, operand)) {
      return false;
    }
    cell = oracle::apply(semantics, cell, operand, expected);
    if (!is_allowed_value(semantics, fields, cell)) return false;
  }
  return true;
}

}  // namespace

CellBits number_in(const Fields& fields, int number) {
  return fields.filled(
      [&](const Field& field) { return oracle::from_scaled(field.format, number); });
}

Arguments neutral_beside(const Semantics& semantics, const Arguments& other) {
  if (semantics.op == Op::cas) return {other.expected, other.expected};
  const Identity identity = algebra_of(semantics).identity;
  return identity == Identity::none ? other : Arguments{oracle::operand_of(identity, semantics)};
}

bool is_admissible(const Semantics& semantics, CellBits initial, std::span<const Arguments> calls) {
  if (!is_restricted(semantics)) return true;
  if (!is_allowed_value(semantics, cell_fields(semantics), initial)) return false;
  std::vector<std::size_t> order(calls.size());
  std::iota(order.begin(), order.end(), 0);
  do {
    if (!is_admissible_in_order(semantics, initial, calls, order)) return false;
  } while (calls.size() <= 4 && std::ranges::next_permutation(order).found);
  return true;
}

bool is_admissible(const Semantics& semantics, const Case& input) {
  if (!is_restricted(semantics)) return true;
  std::map<std::uint32_t, std::vector<Arguments>> calls_on;
  for (const Call& call : input.calls) {
    if (call.role == Role::subject) calls_on[call.index].push_back({call.operand, call.expected});
  }
  return std::ranges::all_of(calls_on, [&](const auto& cell) {
    const std::uint32_t offset = offset_of(input, semantics.format, cell.first);
    return is_admissible(semantics, load(input.initial, offset, semantics.format), cell.second);
  });
}

}  // namespace atomcheck::generate
