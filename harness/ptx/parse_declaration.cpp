#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <string>

#include "ptx/parser.h"
#include "ptx/table.h"

namespace atomcheck::ptx {
namespace {

constexpr std::uint64_t max_elements = std::uint64_t{1} << 48;
constexpr std::uint64_t max_alignment = std::uint64_t{1} << 31;

constexpr Row<Storage> storage_directives[] = {
    {".reg", Storage::reg},       {".param", Storage::param},   {".local", Storage::local},
    {".shared", Storage::shared}, {".global", Storage::global}, {".const", Storage::constant},
};
constexpr Row<unsigned> vector_directives[] = {{".v2", 2}, {".v4", 4}, {".v8", 8}};

void multiply_elements(Lexer& lexer, Declaration& declaration, std::uint64_t factor) {
  if (factor != 0 && declaration.elements > max_elements / factor) lexer.fail("a smaller array");
  declaration.elements *= factor;
}

void parse_attribute(Lexer& lexer, Declaration& declaration) {
  const std::string_view directive = lexer.take().text;
  if (directive == ".align") {
    declaration.alignment = lexer.expect_integer();
    if (!std::has_single_bit(declaration.alignment) || declaration.alignment > max_alignment) {
      fail_at(lexer.peek().line, "an alignment must be a power of two, at most 2^31");
    }
  } else if (directive == ".attribute") {
    lexer.expect("(");
    skip_until(lexer, ")");
    lexer.take();
  } else if (const std::optional<unsigned> lanes = look_up(vector_directives, directive)) {
    multiply_elements(lexer, declaration, *lanes);
  } else if (declaration.type.empty()) {
    // What follows the type, as in `.u64 .ptr .global`, describes what it points at.
    declaration.type = directive.substr(1);
  }
}

Declaration parse_type(Lexer& lexer) {
  const std::optional<Storage> storage = storage_named(lexer.peek().text);
  if (!storage) lexer.fail("a state space");
  lexer.take();
  Declaration declaration{*storage};
  while (lexer.at(TokenKind::directive)) parse_attribute(lexer, declaration);
  if (declaration.type.empty()) lexer.fail("a type");
  return declaration;
}

Declaration parse_name(Lexer& lexer, Declaration declaration) {
  declaration.name = lexer.expect(TokenKind::identifier, "a name");
  if (lexer.take_if("<")) {
    declaration.range = lexer.expect_integer();
    lexer.expect(">");
  }
  while (lexer.take_if("[")) {
    multiply_elements(lexer, declaration, lexer.at("]") ? 0 : lexer.expect_integer());
    lexer.expect("]");
  }
  if (lexer.take_if("=")) declaration.contents = skip_until(lexer, ",;");
  return declaration;
}

}  // namespace

std::optional<Storage> storage_named(std::string_view directive) {
  return look_up(storage_directives, directive);
}

Declaration parse_declaration(Lexer& lexer) {
  return parse_name(lexer, parse_type(lexer));
}

std::vector<Declaration> parse_declarations(Lexer& lexer) {
  const Declaration common = parse_type(lexer);
  std::vector<Declaration> declarations;
  do {
    declarations.push_back(parse_name(lexer, common));
  } while (lexer.take_if(","));
  lexer.expect(";");
  return declarations;
}

std::string_view skip_until(Lexer& lexer, std::string_view symbols) {
  constexpr std::string_view openers = "([{";
  constexpr std::string_view closers = ")]}";
  const Token first = lexer.peek();
  std::string awaited;
  for (;; lexer.take()) {
    const char symbol = lexer.at(TokenKind::symbol) ? lexer.peek().text.front() : ' ';
    if (awaited.empty() && symbols.find(symbol) != std::string_view::npos) break;
    if (const std::size_t bracket = openers.find(symbol); bracket != std::string_view::npos) {
      awaited += closers[bracket];
    } else if (awaited.ends_with(symbol)) {
      awaited.pop_back();
    } else if (closers.find(symbol) != std::string_view::npos || symbol == ';' ||
               lexer.at(TokenKind::end)) {
      lexer.fail(fmt::format("'{}'", awaited.empty() ? symbols.back() : awaited.back()));
    }
  }
  return lexer.since(first);
}

std::string_view skip_statement(Lexer& lexer) {
  const std::string_view text = skip_until(lexer, ";");
  lexer.take();
  return text;
}

}  // namespace atomcheck::ptx
