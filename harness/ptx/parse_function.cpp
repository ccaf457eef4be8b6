#include <array>

#include "ptx/parser.h"

namespace atomcheck::ptx {
namespace {

constexpr unsigned max_scope_depth = 256;

class FunctionParser {
 public:
  explicit FunctionParser(Lexer& lexer) : lexer_(lexer) {}

  Function parse() && {
    function_.is_entry = lexer_.take().text == ".entry";
    if (lexer_.take_if(".attribute")) {
      lexer_.expect("(");
      skip_until(lexer_, ")");
      lexer_.take();
    }
    function_.results = parse_parameters();
    function_.name = lexer_.expect(TokenKind::identifier, "the function's name");
    function_.parameters = parse_parameters();
    skip_tuning_directives();
    if (!lexer_.take_if(";")) parse_body();
    return std::move(function_);
  }

 private:
  using Position = std::array<std::uint64_t, 3>;  // file, line and column

  std::uint32_t parse_parameters() {
    if (!lexer_.take_if("(")) return 0;
    std::uint32_t count = 0;
    for (; !lexer_.take_if(")"); ++count) {
      if (count != 0) lexer_.expect(",");
      declare(parse_declaration(lexer_));
    }
    return count;
  }

  void skip_tuning_directives() {
    while (lexer_.at(TokenKind::directive)) {
      if (lexer_.take().text == ".pragma") skip_statement(lexer_);
      while (lexer_.at(TokenKind::number) || lexer_.at(",")) lexer_.take();
    }
  }

  void parse_body() {
    function_.opening_brace = lexer_.peek().text;
    lexer_.expect("{");
    for (unsigned depth = 1; depth != 0;) {
      if (lexer_.take_if("{")) {
        if (++depth > max_scope_depth) lexer_.fail("scopes that nest less deeply");
        function_.outer_scopes.push_back(scope_);
        scope_ = static_cast<std::uint32_t>(function_.outer_scopes.size() - 1);
      } else if (lexer_.take_if("}")) {
        --depth;
        scope_ = function_.outer_scopes[scope_];
      } else if (lexer_.at(TokenKind::directive)) {
        parse_directive();
      } else if (!lexer_.take_if(";")) {
        parse_statement();
      }
    }
  }

  void parse_directive() {
    if (lexer_.take_if(".loc")) {
      parse_location();
    } else if (lexer_.take_if(".pragma")) {
      skip_statement(lexer_);
    } else {
      const bool external = lexer_.take_if(".extern");
      for (Declaration& declaration : parse_declarations(lexer_)) {
        declaration.external = external;
        declare(declaration);
      }
    }
  }

  Position parse_position() {
    return {lexer_.expect_integer(), lexer_.expect_integer(), lexer_.expect_integer()};
  }

  void parse_location() {
    const Position position = parse_position();
    Location location;
    if (lexer_.take_if(",")) {
      lexer_.expect("function_name");
      location.function_name = skip_until(lexer_, ",");
      lexer_.take();
      lexer_.expect("inlined_at");
      // A call site is named by its position alone, which means the latest `.loc` there.
      const Position site = parse_position();
      if (!latest_at_.contains(site)) add_location(site, {});
      location.inlined_at = latest_at_.at(site);
    }
    add_location(position, location);
  }

  void add_location(const Position& position, Location location) {
    location.file = position[0];
    location.line = static_cast<std::uint32_t>(position[1]);
    location_ = static_cast<std::uint32_t>(function_.locations.size());
    latest_at_[position] = location_;
    function_.locations.push_back(location);
  }

  void parse_statement() {
    const Token first = lexer_.peek();
    Statement statement{.line = first.line, .scope = scope_, .location = location_};
    if (first.kind == TokenKind::begin_call || first.kind == TokenKind::end_call) {
      const bool begins = lexer_.take().kind == TokenKind::begin_call;
      statement.kind = begins ? StatementKind::begin_call : StatementKind::end_call;
      function_.statements.push_back(statement);
      return;
    }
    if (lexer_.take_if("@")) {
      statement.guard_sense = !lexer_.take_if("!");
      statement.guard = lexer_.expect(TokenKind::identifier, "a predicate");
    }
    statement.mnemonic = lexer_.expect(TokenKind::identifier, "an instruction or '}'");
    if (statement.guard.empty() && lexer_.take_if(":")) return parse_label(statement.mnemonic);

    const Token first_modifier = lexer_.peek();
    while (lexer_.at(TokenKind::directive)) lexer_.take();
    statement.modifiers = lexer_.since(first_modifier);
    statement.operands = skip_statement(lexer_);
    statement.text = lexer_.since(first);
    function_.statements.push_back(statement);
  }

  void parse_label(std::string_view name) {
    if (lexer_.take_if(".callprototype") || lexer_.take_if(".calltargets")) {
      skip_statement(lexer_);
    } else if (lexer_.take_if(".branchtargets")) {
      declare({.storage = Storage::targets, .name = name, .contents = skip_statement(lexer_)});
    } else {
      declare({Storage::label, name});
    }
  }

  void declare(Declaration declaration) {
    declaration.scope = scope_;
    declaration.position = static_cast<std::uint32_t>(function_.statements.size());
    const auto index = static_cast<std::uint32_t>(function_.declarations.size());
    const bool is_new =
        function_.names.try_emplace({scope_, declaration.name, declaration.range != 0}, index)
            .second;
    if (!is_new && declaration.name != "_") {
      fail_at(lexer_.peek().line, std::string(declaration.name) + " is declared twice");
    }
    function_.declarations.push_back(declaration);
  }

  Lexer& lexer_;
  Function function_;
  std::uint32_t scope_ = 0;
  std::uint32_t location_ = no_index;
  std::map<Position, std::uint32_t> latest_at_;
};

}  // namespace

Function parse_function(Lexer& lexer) {
  return FunctionParser(lexer).parse();
}

}  // namespace atomcheck::ptx
