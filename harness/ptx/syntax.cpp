#include "ptx/syntax.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>
#include <stdexcept>

#include "ptx/lexer.h"
#include "ptx/parser.h"

namespace atomcheck::ptx {
namespace {

constexpr std::size_t max_inlined_frames = 256;

auto items_named(const Syntax& syntax, std::string_view name) {
  const auto [first, last] = syntax.items_by_name.equal_range(name);
  return std::ranges::subrange(first, last);
}

std::optional<Symbol> find_in_scope(const Function& function, std::uint32_t scope,
                                    std::string_view word) {
  if (const auto found = function.names.find({scope, word, false}); found != function.names.end()) {
    return Symbol{&function.declarations[found->second]};
  }
  for (std::size_t digits = 1; digits < word.size(); ++digits) {
    const std::size_t stem = word.size() - digits;
    const std::optional<std::uint64_t> number = parse_digits(word.substr(stem), 10);
    if (!number || digits > 10) break;
    const auto found = function.names.find({scope, word.substr(0, stem), true});
    if (found == function.names.end()) continue;
    const Declaration& declaration = function.declarations[found->second];
    if (*number < declaration.range) return Symbol{&declaration, *number};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Symbol> Function::find(std::string_view word, std::uint32_t statement) const {
  for (std::uint32_t scope = statements[statement].scope; scope != no_index;
       scope = outer_scopes[scope]) {
    const std::optional<Symbol> symbol = find_in_scope(*this, scope, word);
    if (!symbol) continue;
    // Only a label can be used before it is declared.
    const Declaration& declaration = *symbol->declaration;
    if (declaration.storage == Storage::label || declaration.position <= statement) return symbol;
  }
  return std::nullopt;
}

Syntax::Syntax(std::string source) : text(std::move(source)) {
  parse(*this);
}

const Function* Syntax::find_definition(std::string_view name) const {
  for (const auto& named : items_named(*this, name)) {
    const std::optional<Function>& function = items[named.second].function;
    if (function && !function->opening_brace.empty()) return &*function;
  }
  return nullptr;
}

const Declaration* Syntax::find_variable(std::string_view name) const {
  const Declaration* found = nullptr;
  for (const auto& named : items_named(*this, name)) {
    for (const Declaration& variable : items[named.second].variables) {
      if (variable.name == name && (found == nullptr || found->external)) found = &variable;
    }
  }
  return found;
}

const Function& Syntax::entry(std::string_view name) const {
  const Function* const function = find_definition(name);
  if (function == nullptr || !function->is_entry) {
    throw std::out_of_range(fmt::format("the PTX has no entry named {}", name));
  }
  return *function;
}

std::vector<const Item*> Syntax::items_used_by(const std::vector<std::string>& functions) const {
  std::set<const Item*> used;
  std::set<std::string_view> seen(functions.begin(), functions.end());
  std::vector<std::string_view> pending(seen.begin(), seen.end());
  while (!pending.empty()) {
    const std::string_view name = pending.back();
    pending.pop_back();
    for (const auto& named : items_named(*this, name)) {
      const Item& item = items[named.second];
      if (!used.insert(&item).second) continue;
      for (Lexer lexer(item.text); !lexer.at(TokenKind::end); lexer.take()) {
        const std::string_view word = lexer.peek().text;
        const bool names_item = lexer.at(TokenKind::identifier) && items_by_name.contains(word);
        if (names_item && seen.insert(word).second) pending.push_back(word);
      }
    }
  }
  return {used.begin(), used.end()};
}

ir::Origin Syntax::origin_of(const Function& function, const Statement& statement) const {
  ir::Origin origin{std::string(statement.mnemonic), statement.line};
  for (Lexer lexer(statement.modifiers); !lexer.at(TokenKind::end);) {
    origin.opcode += lexer.take().text;
  }
  std::uint32_t index = statement.location;
  for (std::size_t depth = 0; index != no_index && depth < max_inlined_frames; ++depth) {
    const Location& location = function.locations[index];
    const auto file = files.find(location.file);
    if (file != files.end() && location.line != 0) {
      origin.frames.push_back({file->second.path, location.line});
    }
    index = location.inlined_at;
  }
  return origin;
}

}  // namespace atomcheck::ptx
