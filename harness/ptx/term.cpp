#include "ptx/term.h"

#include <fmt/format.h>

#include <bit>
#include <charconv>
#include <memory>

#include "ir/evaluate.h"
#include "ptx/lexer.h"
#include "ptx/table.h"

namespace atomcheck::ptx {
namespace {

constexpr unsigned max_term_depth = 32;

struct Operator {
  unsigned precedence;
  ir::Primitive primitive;
};

// Division and right shifts are left out: their results depend on each literal's signedness.
constexpr Row<Operator> binary_operators[] = {
    {"|", {1, ir::Primitive::bit_or}},  {"^", {2, ir::Primitive::bit_xor}},
    {"&", {3, ir::Primitive::bit_and}}, {"<<", {4, ir::Primitive::shift_left}},
    {"+", {5, ir::Primitive::add}},     {"-", {5, ir::Primitive::sub}},
    {"*", {6, ir::Primitive::mul}},
};

std::optional<Term> parse_number(std::string_view text) {
  if (const auto integer = parse_integer(text)) return Term{TermKind::integer, *integer};
  const bool is_f32 = text.size() == 10 && (text.starts_with("0f") || text.starts_with("0F"));
  const bool is_f64 = text.size() == 18 && (text.starts_with("0d") || text.starts_with("0D"));
  if (is_f32 || is_f64) {
    const std::optional<std::uint64_t> bits = parse_digits(text.substr(2), 16);
    if (!bits) return std::nullopt;
    return Term{is_f32 ? TermKind::f32 : TermKind::f64, *bits};
  }
  double real = 0;
  const char* const begin = std::to_address(text.begin());
  const char* const end = std::to_address(text.end());
  const auto [stop, error] = std::from_chars(begin, end, real);
  if (error != std::errc() || stop != end) return std::nullopt;
  return Term{TermKind::f64, std::bit_cast<std::uint64_t>(real)};
}

class TermParser {
 public:
  TermParser(std::string_view text, bool in_call) : text_(text), lexer_(text), in_call_(in_call) {}

  // The end of the text is the empty token.
  std::vector<Term> parse_until(std::string_view closer, unsigned depth) {
    std::vector<Term> terms;
    while (!lexer_.take_if(closer)) {
      require(terms.empty() || lexer_.take_if(","));
      terms.push_back(parse_expression(0, depth + 1));
    }
    return terms;
  }

 private:
  void require(bool condition) const {
    if (!condition) throw NotUnderstood(fmt::format("the form of '{}'", text_.substr(0, 80)));
  }

  Term parse_expression(unsigned outer_precedence, unsigned depth) {
    const Token first = lexer_.peek();
    Term left = parse_unary(depth);
    while (const auto binary = look_up(binary_operators, lexer_.peek().text)) {
      if (binary->precedence <= outer_precedence) break;
      lexer_.take();
      const Term right = parse_expression(binary->precedence, depth + 1);
      left = combine(binary->primitive, std::move(left), right);
    }
    left.text = lexer_.since(first);
    return left;
  }

  Term combine(ir::Primitive primitive, Term left, const Term& right) const {
    if (left.kind == TermKind::name && right.kind == TermKind::name) {
      require(primitive == ir::Primitive::bit_or);
      left.text = left.name;
      return {.kind = TermKind::pair, .items = {left, right}};
    }
    const bool offsets = (primitive == ir::Primitive::add || primitive == ir::Primitive::sub) &&
                         (left.kind == TermKind::name || left.kind == TermKind::applied);
    require(right.kind == TermKind::integer && (left.kind == TermKind::integer || offsets));
    left.value = ir::evaluate(ir::Compute{primitive}, left.value, right.value, 0);
    return left;
  }

  Term parse_unary(unsigned depth) {
    require(depth < max_term_depth);
    if (!lexer_.at("-") && !lexer_.at("~") && !lexer_.at("!") && !lexer_.at("+")) {
      return parse_primary(depth);
    }
    const char sign = lexer_.take().text.front();
    Term term = parse_unary(depth + 1);
    if (sign == '!' && term.kind == TermKind::name) {
      term.negated = !term.negated;
    } else if (sign == '-' && (term.kind == TermKind::f32 || term.kind == TermKind::f64)) {
      term.value ^= ir::sign_bit_of(term.kind == TermKind::f32 ? ir::Type::f32 : ir::Type::f64);
    } else {
      require(term.kind == TermKind::integer);
      if (sign == '-') term.value = 0 - term.value;
      if (sign == '~') term.value = ~term.value;
      if (sign == '!') term.value = term.value == 0;
    }
    return term;
  }

  Term parse_primary(unsigned depth) {
    if (lexer_.take_if("{")) return {.kind = TermKind::vector, .items = parse_until("}", depth)};
    if (lexer_.take_if("[")) return {.kind = TermKind::address, .items = {parse_one("]", depth)}};
    if (lexer_.take_if("(")) {
      if (in_call_) return {.kind = TermKind::list, .items = parse_until(")", depth)};
      return parse_one(")", depth);
    }
    if (lexer_.take_if("WARP_SZ")) return {TermKind::integer, 32};
    Term term = parse_word();
    if (lexer_.take_if("(")) {
      require(term.name == "generic" || term.kind == TermKind::integer);
      term.kind = term.kind == TermKind::name ? TermKind::applied : TermKind::byte;
      term.items = {parse_one(")", depth)};
    }
    return term;
  }

  Term parse_word() {
    const Token first = lexer_.take();
    if (first.kind == TokenKind::identifier) {
      if (lexer_.at(TokenKind::directive)) lexer_.take();  // the ".x" of "%tid.x"
      return {.kind = TermKind::name, .name = lexer_.since(first)};
    }
    const std::optional<Term> number = parse_number(first.text);
    require(number.has_value());
    return *number;
  }

  Term parse_one(std::string_view closer, unsigned depth) {
    Term term = parse_expression(0, depth + 1);
    require(lexer_.take_if(closer));
    return term;
  }

  std::string_view text_;
  Lexer lexer_;
  bool in_call_;
};

}  // namespace

std::vector<Term> parse_terms(std::string_view text, bool in_call) {
  return TermParser(text, in_call).parse_until("", 0);
}

std::uint64_t literal_bits(const Term& term, Format format) {
  if (term.kind == TermKind::integer && !ir::is_float(format.type)) {
    if (format.type == ir::Type::pred) return term.value != 0;
    return term.value & ir::mask_of(format.container());
  }
  if (term.kind != TermKind::f32 && term.kind != TermKind::f64) reject(term);
  const ir::Type written = term.kind == TermKind::f32 ? ir::Type::f32 : ir::Type::f64;
  if (format.type == written) return term.value;
  if (format.type == ir::Type::f32 || format.type == ir::Type::f64) {
    return ir::evaluate(ir::Compute{ir::Primitive::convert, written, format.type}, term.value, 0,
                        0);
  }
  if (ir::is_float(format.type) || format.width() != ir::width_of(written)) reject(term);
  return term.value;
}

void reject(const Term& term) {
  throw NotUnderstood(fmt::format("the operand '{}'", term.text.substr(0, 80)));
}

}  // namespace atomcheck::ptx
