#include "ptx/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "ptx/module.h"

namespace atomcheck::ptx {
namespace {

constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
constexpr std::string_view symbol_characters = "{}[]()<>,;:@!|&^~+-*/=?";

bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c) || c == '_' || c == '$';
}

bool is_blank(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r');
}

}  // namespace

Lexer::Lexer(std::string_view text) : text_(text), taken_end_(text.data()) {
  if (text.starts_with(byte_order_mark)) position_ = byte_order_mark.size();
  next_ = scan();
}

Token Lexer::take() {
  const Token taken = next_;
  taken_end_ = taken.text.data() + taken.text.size();
  next_ = scan();
  return taken;
}

bool Lexer::take_if(std::string_view text) {
  if (!at(text)) return false;
  take();
  return true;
}

void Lexer::expect(std::string_view text) {
  if (!take_if(text)) fail(fmt::format("'{}'", text));
}

std::string_view Lexer::expect(TokenKind kind, std::string_view description) {
  if (!at(kind)) fail(description);
  return take().text;
}

std::uint64_t Lexer::expect_integer() {
  const std::optional<std::uint64_t> value = parse_integer(next_.text);
  if (!value) fail("an integer");
  take();
  return *value;
}

std::string_view Lexer::since(const Token& first) const {
  const char* const start = first.text.data();
  return {start, std::max(start, taken_end_)};
}

void Lexer::fail(std::string_view expected) const {
  if (at(TokenKind::end)) fail_at(next_.line, fmt::format("expected {} before the end", expected));
  fail_at(next_.line, fmt::format("expected {}, not '{}'", expected, next_.text.substr(0, 40)));
}

char Lexer::ahead(std::size_t distance) const {
  return position_ + distance < text_.size() ? text_[position_ + distance] : '\0';
}

Token Lexer::scan() {
  while (true) {
    for (; is_blank(ahead()); ++position_) line_ += ahead() == '\n';
    const std::size_t start = position_;
    const bool comment = ahead() == '/' && (ahead(1) == '/' || ahead(1) == '*');
    if (const std::optional<TokenKind> kind = comment ? skip_comment() : skip_token()) {
      return {*kind, text_.substr(start, position_ - start), line_};
    }
  }
}

std::optional<TokenKind> Lexer::skip_comment() {
  const std::string_view rest = text_.substr(position_);
  if (rest.starts_with("/*")) {
    const std::size_t close = rest.find("*/", 2);
    if (close == std::string_view::npos) fail_at(line_, "a comment is never closed");
    line_ += static_cast<std::uint32_t>(std::ranges::count(rest.substr(0, close), '\n'));
    position_ += close + 2;
    return std::nullopt;
  }
  std::string_view comment = rest.substr(0, rest.find('\n'));
  position_ += comment.size();
  while (is_blank(comment.back())) comment.remove_suffix(1);
  if (comment == begin_call_comment) return TokenKind::begin_call;
  if (comment == end_call_comment) return TokenKind::end_call;
  return std::nullopt;
}

TokenKind Lexer::skip_token() {
  if (position_ == text_.size()) return TokenKind::end;
  const char first = text_[position_++];
  if (is_digit(first)) {
    skip_number();
    return TokenKind::number;
  }
  if (is_word_character(first) || first == '%') {
    skip_word();
    return TokenKind::identifier;
  }
  if (first == '.' && is_word_character(ahead())) {
    for (skip_word(); ahead() == ':' && ahead(1) == ':'; skip_word()) position_ += 2;
    return TokenKind::directive;
  }
  if (first == '"') {
    skip_string();
    return TokenKind::string;
  }
  if (symbol_characters.find(first) == std::string_view::npos) {
    fail_at(line_, fmt::format("stray byte {:#04x}", static_cast<unsigned char>(first)));
  }
  if ((first == '<' || first == '>') && ahead() == first) ++position_;
  return TokenKind::symbol;
}

void Lexer::skip_word() {
  while (is_word_character(ahead())) ++position_;
}

void Lexer::skip_number() {
  while (is_digit(ahead()) || ahead() == '.') ++position_;
  const bool exponent = ahead() == 'e' || ahead() == 'E';
  if (exponent && (ahead(1) == '+' || ahead(1) == '-')) position_ += 2;
  skip_word();
}

void Lexer::skip_string() {
  while (ahead() != '"') {
    if (ahead() == '\\') ++position_;
    if (ahead() == '\n' || ahead() == '\0') fail_at(line_, "a string is never closed");
    ++position_;
  }
  ++position_;
}

void fail_at(std::uint32_t line, std::string_view message) {
  throw SyntaxError(fmt::format("PTX line {}: {}", line, message));
}

std::optional<std::uint64_t> parse_digits(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const char* const begin = std::to_address(digits.begin());
  const char* const end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(begin, end, value, base);
  if (error != std::errc() || stop != end) return std::nullopt;
  return value;
}

std::optional<std::uint64_t> parse_integer(std::string_view text) {
  if (text.ends_with('U')) text.remove_suffix(1);
  if (text.starts_with("0x") || text.starts_with("0X")) return parse_digits(text.substr(2), 16);
  if (text.starts_with("0b") || text.starts_with("0B")) return parse_digits(text.substr(2), 2);
  return parse_digits(text, text.starts_with('0') ? 8 : 10);
}

}  // namespace atomcheck::ptx
