// One PTX instruction while it is lowered. A rule takes each modifier and operand that it acts on;
// any that is left over makes the instruction unsupported, so none is ever ignored by accident.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "ptx/data.h"
#include "ptx/emitter.h"
#include "ptx/frame.h"
#include "ptx/term.h"

namespace atomcheck::ptx {

class Step {
 public:
  Step(Emitter& output, const DataLayout& data, const Frame& frame, std::uint32_t statement);

  // Modifiers, without their dots. They may come in any order, but types keep theirs.
  bool take(std::string_view modifier);
  bool take_any(std::initializer_list<std::string_view> modifiers);
  void expect(std::string_view modifier);
  Format take_format();
  Type take_type();  // refuses a packed format
  bool has_float_format() const;

  template <typename Table>
  auto take_from(const Table& table) -> decltype(look_up(table, "")) {
    for (auto modifier = modifiers_.begin(); modifier != modifiers_.end(); ++modifier) {
      if (const auto meaning = look_up(table, *modifier)) {
        modifiers_.erase(modifier);
        return meaning;
      }
    }
    return std::nullopt;
  }

  template <typename Table>
  auto expect_from(const Table& table) {
    const auto meaning = take_from(table);
    if (!meaning) reject_form();
    return *meaning;
  }

  // Operands.
  bool has_operand(std::size_t index) const { return index < operands_.size(); }
  const Term& operand(std::size_t index);
  Value read(std::size_t index, Format format) { return read(operand(index), format); }
  Value read(const Term& term, Format format);
  void write(std::size_t index, Value value) { write(operand(index), value); }
  void write(const Term& term, Value value);
  // Extends a signed value to the width of the register.
  void write_extended(const Term& term, Type type, Value value);
  // To `a` or to `a|b`.
  void write_pair(std::size_t index, Value first, Value second);

  // The elements of a vector operand of this length; a length of 1 is the operand itself.
  std::vector<Term> elements(std::size_t index, unsigned count);
  ir::Address address(std::size_t index, ir::Space space);
  std::optional<Place> place_of(std::string_view name) const;
  std::optional<std::uint32_t> kernel_parameter(std::string_view name) const;
  const Declaration* declaration_of(std::string_view name) const;
  ir::Register register_of(const Term& term) const;
  // The low half of a .b128 register. The high half is the next register.
  ir::Register wide_register_of(const Term& term) const;

  Math on(Type type) const { return {emitter, type}; }

  void require(bool condition) const;
  [[noreturn]] void reject_form() const;
  // Throws NotUnderstood if anything was not taken.
  void finish() const;

  Emitter& emitter;

 private:
  const DataLayout& data_;
  const Frame& frame_;
  std::uint32_t statement_;
  std::vector<std::string_view> modifiers_;
  std::vector<Term> operands_;
  std::vector<bool> taken_;
};

}  // namespace atomcheck::ptx
