// The numbers that make up a cell or an operand: one scalar, a vector's lanes, or a struct's
// members.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>

#include "model/format.h"
#include "model/semantics.h"

namespace atomcheck {

struct Field {
  Format format = Format::u8;  // a lane format
  std::uint8_t offset = 0;     // in bytes

  Bits in(CellBits whole) const { return static_cast<Bits>(whole >> 8 * offset) & mask_of(format); }
  CellBits placed(Bits value) const { return CellBits{value} << 8 * offset; }
};

class Fields {
 public:
  explicit Fields(Format format) { append(format); }
  // Each member is aligned to its size, as in a C++ struct. They must fit: see struct_bytes().
  explicit Fields(std::span<const Format> members) {
    for (const Format member : members) append(member);
  }

  const Field* begin() const { return fields_.data(); }
  const Field* end() const { return fields_.data() + count_; }
  std::size_t size() const { return count_; }
  const Field& operator[](std::size_t index) const { return fields_[index]; }

  bool has_floats() const;
  CellBits mask() const;  // leaves out the padding

  // The value with `value_of(field)` in each field, and zeros in the padding.
  template <typename ValueOf>
  CellBits filled(ValueOf value_of) const {
    CellBits whole = 0;
    for (const Field& field : *this) whole |= field.placed(value_of(field));
    return whole;
  }

 private:
  void append(Format member);

  std::array<Field, max_cell_bytes> fields_;
  std::uint8_t count_ = 0;
  std::uint8_t bytes_ = 0;
};

// The size of a struct with these members, padding included.
unsigned struct_bytes(std::span<const Format> members);

Fields cell_fields(const Semantics& semantics);
Fields operand_fields(const Semantics& semantics);
unsigned operand_bytes(const Semantics& semantics);

// Whether the cell or the operand needs more than 64 bits.
bool is_wide(const Semantics& semantics);

// Like describe(), and for a struct "{7, 1.5} (0x3fc0000000000007)".
std::string describe_cell(const Semantics& semantics, CellBits value);
std::string describe_operand(const Semantics& semantics, CellBits value);

}  // namespace atomcheck
