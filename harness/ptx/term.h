// The operands of an instruction and the elements of an initialiser.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "ptx/format.h"

namespace atomcheck::ptx {

// The text may well be PTX, but its meaning is unknown here. The message names the part.
class NotUnderstood : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

enum class TermKind : std::uint8_t {
  name,     // `name` + `value`
  integer,  // constant expressions are folded
  f32,
  f64,
  vector,   // {a, b}
  list,     // (a, b), in a call
  address,  // [a]
  pair,     // a|b
  applied,  // generic(a) + `value`
  byte,     // 0xff00(a): the byte of `a` under the mask `value`
};

struct Term {
  TermKind kind = TermKind::integer;
  std::uint64_t value = 0;
  std::string_view name;
  bool negated = false;  // `!p`
  std::vector<Term> items;
  std::string_view text;
};

// Terms with commas between them. In a call, parentheses make a list.
std::vector<Term> parse_terms(std::string_view text, bool in_call = false);

// The bits of a literal, as an operand of this format.
std::uint64_t literal_bits(const Term& term, Format format);

[[noreturn]] void reject(const Term& term);

}  // namespace atomcheck::ptx
