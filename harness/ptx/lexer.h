// Cuts PTX into tokens, which point into the text.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace atomcheck::ptx {

enum class TokenKind : std::uint8_t {
  end,
  identifier,
  directive,  // a dot and a word, so also a modifier: ".reg", ".shared::cta"
  number,
  string,
  symbol,
  begin_call,  // the probe's two comments; all others are dropped
  end_call,
};

struct Token {
  TokenKind kind = TokenKind::end;
  std::string_view text;
  std::uint32_t line = 1;
};

class Lexer {
 public:
  explicit Lexer(std::string_view text);

  const Token& peek() const { return next_; }
  bool at(TokenKind kind) const { return next_.kind == kind; }
  bool at(std::string_view text) const { return next_.text == text; }

  Token take();
  bool take_if(std::string_view text);
  void expect(std::string_view text);
  std::string_view expect(TokenKind kind, std::string_view description);
  std::uint64_t expect_integer();

  // The text from the start of `first` to the end of the last token taken.
  std::string_view since(const Token& first) const;

  // Throws a SyntaxError about the next token.
  [[noreturn]] void fail(std::string_view expected) const;

 private:
  Token scan();
  std::optional<TokenKind> skip_comment();
  TokenKind skip_token();
  void skip_word();
  void skip_number();
  void skip_string();
  char ahead(std::size_t distance = 0) const;

  std::string_view text_;
  std::size_t position_ = 0;
  std::uint32_t line_ = 1;
  const char* taken_end_;
  Token next_;
};

[[noreturn]] void fail_at(std::uint32_t line, std::string_view message);

// A decimal, hexadecimal, octal or binary literal.
std::optional<std::uint64_t> parse_integer(std::string_view text);
std::optional<std::uint64_t> parse_digits(std::string_view digits, int base);

}  // namespace atomcheck::ptx
