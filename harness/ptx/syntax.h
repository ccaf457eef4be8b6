// The structure of a PTX file, as views into its text. Operands and initialisers stay text until
// they are needed, so that a large module is quick to read.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "ir/program.h"

namespace atomcheck::ptx {

inline constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

enum class Storage : std::uint8_t { reg, param, local, shared, global, constant, label, targets };

struct Declaration {
  Storage storage = Storage::reg;
  std::string_view name;
  std::string_view type;  // without the dot: "b32"
  std::uint64_t alignment = 1;
  std::uint64_t elements = 1;  // of an array or a vector
  std::uint64_t range = 0;     // 5 in `%r<5>`
  bool external = false;
  std::string_view contents;  // an initialiser, or a list of branch targets
  std::uint32_t scope = 0;
  std::uint32_t position = 0;  // the index of the statement that follows
};

// Where a `.loc` points.
struct Location {
  std::uint64_t file = 0;
  std::uint32_t line = 0;
  std::uint32_t inlined_at = no_index;  // an earlier location
  std::string_view function_name;
};

enum class StatementKind : std::uint8_t { instruction, begin_call, end_call };

struct Statement {
  StatementKind kind = StatementKind::instruction;
  bool guard_sense = true;  // false for `@!p`
  std::uint32_t line = 0;
  std::uint32_t scope = 0;
  std::uint32_t location = no_index;
  std::string_view text;  // from the guard to the semicolon
  std::string_view guard;
  std::string_view mnemonic;
  std::string_view modifiers;
  std::string_view operands;
};

// What a name stands for.
struct Symbol {
  const Declaration* declaration = nullptr;
  std::uint64_t number = 0;  // 3 for `%r3` of `%r<5>`

  auto operator<=>(const Symbol&) const = default;
};

struct Function {
  std::string_view name;
  bool is_entry = false;
  std::string_view opening_brace;  // empty without a body
  std::uint32_t results = 0;
  std::uint32_t parameters = 0;
  std::vector<Declaration> declarations;  // the results, the parameters, then the body's
  std::vector<Statement> statements;
  std::vector<Location> locations;
  std::vector<std::uint32_t> outer_scopes{no_index};  // of each scope
  // Scope, name, and whether it is a range, to an index into `declarations`.
  std::map<std::tuple<std::uint32_t, std::string_view, bool>, std::uint32_t> names;

  // What `word` means in the statement with this index, if the function declares it.
  std::optional<Symbol> find(std::string_view word, std::uint32_t statement) const;
};

// A function, a prototype, a declaration of variables or a directive, at the top level.
struct Item {
  std::string_view text;
  std::optional<Function> function;
  std::vector<Declaration> variables;
  bool applies_to_all = false;
};

struct SourceFile {
  std::string_view directive;
  std::string path;
};

// Never copied or moved, since its views point into `text`.
struct Syntax {
  explicit Syntax(std::string source);
  Syntax(const Syntax&) = delete;
  Syntax& operator=(const Syntax&) = delete;

  const Function* find_definition(std::string_view name) const;
  const Declaration* find_variable(std::string_view name) const;
  // Throws std::out_of_range if there is none.
  const Function& entry(std::string_view name) const;

  // The items that these functions need, themselves included, in the file's order.
  std::vector<const Item*> items_used_by(const std::vector<std::string>& functions) const;

  ir::Origin origin_of(const Function& function, const Statement& statement) const;

  std::string text;
  std::string_view header;  // from `.version` to `.address_size`
  std::string_view version;
  unsigned target = 0;
  bool debug = false;
  std::uint64_t address_size = 64;
  std::vector<Item> items;
  std::multimap<std::string_view, std::uint32_t> items_by_name;
  std::map<std::uint64_t, SourceFile> files;
};

}  // namespace atomcheck::ptx
