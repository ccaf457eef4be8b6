#include "manifest/cell_types.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>

#include "model/fields.h"
#include "model/names.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::manifest {
namespace {

bool is_struct(const TypeFacts& type) {
  return type.members.size() != 1 || bytes_of(type.members[0]) != type.bytes;
}

Format unsigned_of_size(unsigned bytes) {
  const std::vector<Format> formats = every<Format>();
  return *std::ranges::find_if(
      formats, [&](Format format) { return is_unsigned(format) && bytes_of(format) == bytes; });
}

void drop_what_cannot_apply(Semantics& semantics) {
  const bool floats = is_float(semantics.format);
  if (!floats || !is_min_or_max(semantics.op)) semantics.nan.reset();
  if (!floats || !is_arithmetic(semantics.op)) semantics.ulp = 0;
  if (!cell_fields(semantics).has_floats()) semantics.finite_values = false;
}

void require_cell(const Subject& subject, const TypeFacts& cell) {
  if (!std::has_single_bit(cell.bytes) || cell.bytes > max_cell_bytes) {
    throw UserError(fmt::format("the type {} has {} bytes, and a cell has 1, 2, 4, 8 or 16",
                                subject.type, cell.bytes));
  }
  const Op op = subject.semantics.op;
  if (!cell.members.empty() && fits(op, cell)) return;
  if (!is_struct(cell)) {
    throw UserError(fmt::format("the op {} has no meaning for {}, which is {}; choose another op",
                                name_of(op), subject.type, name_of(cell.members[0])));
  }
  std::vector<std::string_view> formats;
  for (const Format format : every<Format>()) {
    if (bytes_of(format) == cell.bytes) formats.push_back(name_of(format));
  }
  throw UserError(
      fmt::format("cannot tell what the {} bytes of {} hold; give --format with one of: {}. For a "
                  "struct, give --fields and --reference",
                  cell.bytes, subject.type, fmt::join(formats, " ")));
}

}  // namespace

TypeFacts struct_of(const std::vector<std::string>& members, std::string_view option) {
  TypeFacts type;
  for (const std::string& list : members) {
    for (const std::string_view word : words_in(list)) type.members.push_back(parse<Format>(word));
  }
  if (type.members.empty() || type.members.size() > max_cell_bytes ||
      struct_bytes(type.members) > max_cell_bytes) {
    throw UserError(fmt::format("--{} takes formats that fit in {} bytes, such as u32,f32", option,
                                max_cell_bytes));
  }
  type.bytes = std::bit_ceil(struct_bytes(type.members));
  return type;
}

bool fits(Op op, const TypeFacts& cell) {
  if (op == Op::reference || moves_bits(op)) return true;
  if (is_struct(cell)) return false;
  const Format format = cell.members[0];
  if (!cell.is_complex) return has_meaning(format, op);
  return is_sum(op) || ((op == Op::mul || op == Op::complex_mul) && may_be_complex(format));
}

void set_cell_type(Semantics& semantics, const TypeFacts& cell) {
  semantics.format = is_struct(cell) ? unsigned_of_size(cell.bytes) : cell.members[0];
  if (is_struct(cell)) semantics.fields = cell.members;
  if (cell.is_complex && semantics.op == Op::mul) semantics.op = Op::complex_mul;
  drop_what_cannot_apply(semantics);
}

bool has_unknown_types(const Subject& subject) {
  return subject.infers_format || subject.infers_operand;
}

void complete_types(Subject& subject, const FoundTypes& found) {
  if (subject.infers_format) {
    require_cell(subject, found.cell);
    set_cell_type(subject.semantics, found.cell);
  }
  if (subject.infers_operand) {
    if (found.operand.members.empty()) {
      throw UserError(fmt::format(
          "cannot tell what the {} bytes of {} hold; give --operand-fields, of {} bytes at most",
          found.operand.bytes, subject.operand_type, max_cell_bytes));
    }
    subject.semantics.operand = found.operand.members;
  }
  subject.infers_format = false;
  subject.infers_operand = false;
}

}  // namespace atomcheck::manifest
