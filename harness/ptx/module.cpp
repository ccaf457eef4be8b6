#include "ptx/module.h"

#include <fmt/format.h>

#include <set>

#include "ptx/data.h"
#include "ptx/syntax.h"
#include "support/text.h"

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

std::vector<Signature> Module::signatures() const {
  std::vector<Signature> signatures;
  for (const Item& item : syntax_->items) {
    if (!item.function || item.function->opening_brace.empty()) continue;
    const Function& function = *item.function;
    Signature& signature =
        signatures.emplace_back(Signature{std::string(function.name), function.is_entry});
    for (std::uint32_t at = 0; at < function.results + function.parameters; ++at) {
      const Declaration& formal = function.declarations[at];
      const bool is_known = look_up(formats, formal.type).has_value();
      (at < function.results ? signature.results : signature.parameters)
          .push_back({std::string(formal.type), is_known ? size_of(formal) : 0, formal.alignment,
                      formal.elements != 1 || formal.type == "b8", formal.storage == Storage::reg});
    }
  }
  return signatures;
}

std::string Module::target() const {
  for (const std::string_view word : words_in(syntax_->header)) {
    if (word.starts_with("sm_")) return std::string(word);
  }
  throw SyntaxError("its .target names no sm_ version");
}

std::uint64_t Module::address_bits() const {
  return syntax_->address_size;
}

std::optional<ir::Space> Module::space_of_atomics(const std::string& function) const {
  std::set<std::optional<ir::Space>> spaces;
  for (const Item* item : syntax_->items_used_by({function})) {
    if (!item->function) continue;
    for (const Statement& statement : item->function->statements) {
      if (statement.mnemonic != "atom" && statement.mnemonic != "red") continue;
      std::optional<ir::Space> space;
      if (contains(statement.modifiers, "global")) space = ir::Space::global;
      if (contains(statement.modifiers, "shared")) space = ir::Space::shared;
      spaces.insert(space);
    }
  }
  return spaces.size() == 1 ? *spaces.begin() : std::nullopt;
}

bool Module::converts_to_shared(const std::string& function) const {
  return std::ranges::any_of(syntax_->items_used_by({function}), [](const Item* item) {
    return contains(item->text, "cvta.to.shared");
  });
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
