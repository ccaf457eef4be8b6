#include "model/fields.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <vector>

namespace atomcheck {
namespace {

unsigned aligned_to(unsigned offset, unsigned alignment) {
  return (offset + alignment - 1) & ~(alignment - 1);
}

std::string describe_members(std::span<const Format> members, CellBits value) {
  if (members.size() == 1) return describe(members.front(), value);
  std::vector<std::string> texts;
  unsigned offset = 0;
  for (const Format member : members) {
    offset = aligned_to(offset, bytes_of(member));
    texts.push_back(to_decimal(member, value >> 8 * offset & cell_mask_of(member)));
    offset += bytes_of(member);
  }
  return fmt::format("{{{}}} (0x{:0{}x})", fmt::join(texts, ", "), value,
                     2 * struct_bytes(members));
}

}  // namespace

void Fields::append(Format member) {
  const Format lane = lane_format(member);
  unsigned offset = aligned_to(bytes_, bytes_of(member));
  bytes_ = static_cast<std::uint8_t>(offset + bytes_of(member));
  for (; offset < bytes_; offset += bytes_of(lane)) {
    fields_.at(count_++) = {lane, static_cast<std::uint8_t>(offset)};
  }
}

bool Fields::has_floats() const {
  return std::ranges::any_of(*this, is_float, &Field::format);
}

CellBits Fields::mask() const {
  return filled([](const Field& field) { return mask_of(field.format); });
}

unsigned struct_bytes(std::span<const Format> members) {
  unsigned bytes = 0;
  unsigned alignment = 1;
  for (const Format member : members) {
    bytes = aligned_to(bytes, bytes_of(member)) + bytes_of(member);
    alignment = std::max(alignment, bytes_of(member));
  }
  return aligned_to(bytes, alignment);
}

Fields cell_fields(const Semantics& semantics) {
  return semantics.fields.empty() ? Fields(semantics.format) : Fields(semantics.fields);
}

Fields operand_fields(const Semantics& semantics) {
  return semantics.operand.empty() ? cell_fields(semantics) : Fields(semantics.operand);
}

unsigned operand_bytes(const Semantics& semantics) {
  return semantics.operand.empty() ? bytes_of(semantics.format) : struct_bytes(semantics.operand);
}

bool is_wide(const Semantics& semantics) {
  return std::max(bytes_of(semantics.format), operand_bytes(semantics)) > sizeof(Bits);
}

std::string describe_cell(const Semantics& semantics, CellBits value) {
  if (semantics.fields.empty()) return describe(semantics.format, value);
  return describe_members(semantics.fields, value);
}

std::string describe_operand(const Semantics& semantics, CellBits value) {
  if (semantics.operand.empty()) return describe_cell(semantics, value);
  return describe_members(semantics.operand, value);
}

}  // namespace atomcheck
