#include "ptx/step.h"

#include <fmt/format.h>

#include <algorithm>

#include "ptx/lexer.h"
#include "ptx/rules.h"

namespace atomcheck::ptx {

Step::Step(Emitter& output, const DataLayout& data, const Frame& frame, std::uint32_t statement)
    : emitter(output), data_(data), frame_(frame), statement_(statement) {
  const Statement& source = frame.function.statements[statement];
  for (Lexer lexer(source.modifiers); !lexer.at(TokenKind::end);) {
    modifiers_.push_back(lexer.take().text.substr(1));
  }
  operands_ = parse_terms(source.operands, source.mnemonic == "call");
  taken_.resize(operands_.size());
}

bool Step::take(std::string_view modifier) {
  return std::erase(modifiers_, modifier) != 0;
}

bool Step::take_any(std::initializer_list<std::string_view> modifiers) {
  return std::ranges::any_of(modifiers, [&](std::string_view each) { return take(each); });
}

void Step::expect(std::string_view modifier) {
  require(take(modifier));
}

Format Step::take_format() {
  return expect_from(formats);
}

Type Step::take_type() {
  const Format format = take_format();
  require(format.lanes == 1);
  return format.type;
}

bool Step::has_float_format() const {
  return std::ranges::any_of(modifiers_, [](std::string_view modifier) {
    const std::optional<Format> format = look_up(formats, modifier);
    return format && ir::is_float(format->type);
  });
}

const Term& Step::operand(std::size_t index) {
  if (!has_operand(index)) throw NotUnderstood("a form with so few operands");
  taken_[index] = true;
  return operands_[index];
}

const Declaration* Step::declaration_of(std::string_view name) const {
  const std::optional<Symbol> symbol = frame_.function.find(name, statement_);
  return symbol ? symbol->declaration : nullptr;
}

ir::Register Step::register_of(const Term& term) const {
  const std::optional<Symbol> symbol = frame_.function.find(term.name, statement_);
  const auto found = symbol ? frame_.registers.find(*symbol) : frame_.registers.end();
  if (term.kind != TermKind::name || found == frame_.registers.end()) reject(term);
  if (symbol->declaration->elements != 1 || !look_up(formats, symbol->declaration->type)) {
    reject(term);
  }
  return found->second;
}

ir::Register Step::wide_register_of(const Term& term) const {
  const std::optional<Symbol> symbol = frame_.function.find(term.name, statement_);
  const auto found = symbol ? frame_.registers.find(*symbol) : frame_.registers.end();
  if (term.kind != TermKind::name || found == frame_.registers.end() ||
      symbol->declaration->type != "b128") {
    reject(term);
  }
  return found->second;
}

std::optional<Place> Step::place_of(std::string_view name) const {
  const Declaration* const declaration = declaration_of(name);
  if (declaration == nullptr) return data_.place_of(name);
  const auto local = frame_.local_addresses.find(declaration);
  if (local != frame_.local_addresses.end()) return Place{ir::Space::local, local->second};
  return data_.place_of(*declaration);
}

std::optional<std::uint32_t> Step::kernel_parameter(std::string_view name) const {
  const Declaration* const declaration = declaration_of(name);
  return declaration == nullptr ? std::nullopt : frame_.kernel_parameter(*declaration);
}

Value Step::read(const Term& term, Format format) {
  if (term.kind != TermKind::name) return literal_bits(term, format);
  if (term.negated && format.type != Type::pred) reject(term);
  if (const std::optional<Place> place = place_of(term.name)) {
    const std::uint64_t address = place->address + term.value;
    if (address > ir::mask_of(format.container())) reject(term);
    return address;
  }
  std::optional<Value> value;
  if (declaration_of(term.name) == nullptr) value = read_special(emitter, term.name);
  if (!value) value = Value::in(register_of(term));
  if (term.value != 0) {
    if (ir::is_float(format.type)) reject(term);
    value = on(format.type).add(*value, term.value);
  }
  return term.negated ? on(Type::pred).bit_not(*value) : *value;
}

void Step::write(const Term& term, Value value) {
  if (term.name == "_") return;
  if (term.negated || term.value != 0) reject(term);
  const ir::Register destination = register_of(term);
  emitter.assign(destination, format_of(*declaration_of(term.name)).container(), value);
}

void Step::write_extended(const Term& term, Type type, Value value) {
  const Declaration* const declaration = declaration_of(term.name);
  if (ir::is_signed(type) && declaration != nullptr) {
    const unsigned width = format_of(*declaration).width();
    if (width > ir::width_of(type)) value = emitter.convert(type, integer_type(width, true), value);
  }
  write(term, value);
}

void Step::write_pair(std::size_t index, Value first, Value second) {
  const Term& term = operand(index);
  if (term.kind != TermKind::pair) return write(term, first);
  write(term.items[0], first);
  write(term.items[1], second);
}

std::vector<Term> Step::elements(std::size_t index, unsigned count) {
  const Term& term = operand(index);
  if (term.kind == TermKind::vector && term.items.size() == count) return term.items;
  if (count != 1) reject(term);
  return {term};
}

ir::Address Step::address(std::size_t index, ir::Space space) {
  const Term& brackets = operand(index);
  if (brackets.kind != TermKind::address) reject(brackets);
  const Term& term = brackets.items[0];
  if (term.kind == TermKind::integer) return {space, Value(term.value)};
  if (term.kind != TermKind::name || term.negated) reject(brackets);

  const auto displacement = static_cast<std::int64_t>(term.value);
  const std::optional<Place> place = place_of(term.name);
  if (!place) return {space, Value::in(register_of(term)), displacement};
  if (space != ir::Space::generic && space != place->space) reject(brackets);
  return {place->space, Value(place->address), displacement};
}

void Step::require(bool condition) const {
  if (!condition) reject_form();
}

void Step::reject_form() const {
  throw NotUnderstood("this form");
}

void Step::finish() const {
  if (!modifiers_.empty()) throw NotUnderstood(fmt::format("the modifier .{}", modifiers_.front()));
  for (std::size_t index = 0; index < operands_.size(); ++index) {
    if (!taken_[index]) reject(operands_[index]);
  }
}

}  // namespace atomcheck::ptx
