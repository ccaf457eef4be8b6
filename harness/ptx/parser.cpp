#include "ptx/parser.h"

#include <string>

namespace atomcheck::ptx {
namespace {

constexpr std::size_t max_path_length = 4096;

void parse_target(Lexer& lexer, Syntax& syntax) {
  lexer.expect(".target");
  do {
    const std::string_view word = lexer.expect(TokenKind::identifier, "a target");
    if (word == "debug") syntax.debug = true;
    if (!word.starts_with("sm_")) continue;
    const std::string_view digits = word.substr(3, word.find_last_not_of("af") - 2);
    syntax.target = static_cast<unsigned>(parse_digits(digits, 10).value_or(0));
  } while (lexer.take_if(","));
  if (syntax.target == 0) lexer.fail("a target such as sm_61");
}

void parse_header(Lexer& lexer, Syntax& syntax) {
  const Token first = lexer.peek();
  lexer.expect(".version");
  syntax.version = lexer.expect(TokenKind::number, "a version");
  parse_target(lexer, syntax);
  if (lexer.take_if(".address_size")) syntax.address_size = lexer.expect_integer();
  syntax.header = lexer.since(first);
}

// nvcc writes each byte of a path that is not ASCII as three octal digits.
std::string unquote(std::string_view quoted) {
  std::string text;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    if (quoted[at] != '\\') {
      text += quoted[at];
    } else if (const auto byte = parse_digits(quoted.substr(at + 1, 3), 8)) {
      text += static_cast<char>(*byte);
      at += 3;
    } else {
      text += quoted[++at];
    }
  }
  return text;
}

void parse_file(Lexer& lexer, Syntax& syntax) {
  const Token first = lexer.take();
  const std::uint64_t number = lexer.expect_integer();
  std::string path = unquote(lexer.expect(TokenKind::string, "a path"));
  if (path.size() > max_path_length) fail_at(first.line, "the path is too long");
  while (lexer.take_if(",")) lexer.expect_integer();
  syntax.files[number] = {lexer.since(first), std::move(path)};
}

void skip_section(Lexer& lexer) {
  lexer.take();
  lexer.expect(TokenKind::directive, "the section's name");
  lexer.expect("{");
  skip_until(lexer, "}");
  lexer.take();
}

void parse_item(Lexer& lexer, Syntax& syntax) {
  const Token first = lexer.peek();
  const auto index = static_cast<std::uint32_t>(syntax.items.size());
  const bool external = lexer.take_if(".extern");
  if (lexer.at(".visible") || lexer.at(".weak") || lexer.at(".common")) lexer.take();

  Item item;
  if (lexer.at(".entry") || lexer.at(".func")) {
    item.function = parse_function(lexer);
    syntax.items_by_name.emplace(item.function->name, index);
  } else if (storage_named(lexer.peek().text)) {
    item.variables = parse_declarations(lexer);
    for (Declaration& variable : item.variables) {
      variable.external = external;
      syntax.items_by_name.emplace(variable.name, index);
    }
  } else if (lexer.take_if(".alias")) {
    syntax.items_by_name.emplace(lexer.expect(TokenKind::identifier, "a name"), index);
    skip_statement(lexer);
  } else if (lexer.take_if(".pragma")) {
    item.applies_to_all = true;
    skip_statement(lexer);
  } else {
    lexer.fail("a function or a variable");
  }
  item.text = lexer.since(first);
  syntax.items.push_back(std::move(item));
}

}  // namespace

void parse(Syntax& syntax) {
  Lexer lexer(syntax.text);
  parse_header(lexer, syntax);
  while (!lexer.at(TokenKind::end)) {
    if (lexer.at(".file")) {
      parse_file(lexer, syntax);
    } else if (lexer.at(".section")) {
      skip_section(lexer);
    } else if (!lexer.take_if(";")) {
      parse_item(lexer, syntax);
    }
  }
}

}  // namespace atomcheck::ptx
