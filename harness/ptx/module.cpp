#include "ptx/module.h"

#include <fmt/format.h>

#include "ptx/data.h"
#include "ptx/syntax.h"

namespace atomcheck::ptx {

Module::Module(std::string text) : syntax_(std::make_shared<const Syntax>(std::move(text))) {}

const std::string& Module::text() const {
  return syntax_->text;
}

std::vector<std::string> Module::entries() const {
  std::vector<std::string> names;
  for (const Item& item : syntax_->items) {
    if (item.function && item.function->is_entry && !item.function->opening_brace.empty()) {
      names.emplace_back(item.function->name);
    }
  }
  return names;
}

std::uint64_t Module::initial_value(std::string_view variable) const {
  const Declaration* const declaration = syntax_->find_variable(variable);
  if (declaration == nullptr || declaration->external || declaration->elements != 1) {
    throw std::out_of_range(fmt::format("the PTX defines no scalar named {}", variable));
  }
  try {
    // nvcc leaves out an initialiser of 0.
    const std::vector<Term> terms = parse_terms(declaration->contents);
    return terms.empty() ? 0 : literal_bits(terms.front(), format_of(*declaration));
  } catch (const NotUnderstood&) {
    throw std::out_of_range(fmt::format("{} does not start as a number", variable));
  }
}

}  // namespace atomcheck::ptx
