#include "codec/history_file.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>

#include "model/names.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace atomcheck::codec {
namespace {

enum class HistoryKey : std::uint8_t { thread, op, operand, expected, returned, start, end };

constexpr auto history_keys = std::to_array<std::string_view>(
    {"thread", "op", "operand", "expected", "returned", "start", "end"});

std::optional<std::uint64_t> whole_number(std::string_view text) {
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (hex) text.remove_prefix(2);
  std::uint64_t number = 0;
  const auto [end, failure] =
      std::from_chars(text.data(), text.data() + text.size(), number, hex ? 16 : 10);
  if (failure != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return number;
}

// "00000010" is how both printf("%08x") and printf("%08u") write a number.
void refuse_zero_padded(std::string_view text, std::string_view what) {
  const std::string_view digits = text.substr(text.starts_with('-') ? 1 : 0);
  if (!digits.starts_with('0') || digits.starts_with("0x")) return;
  const bool is_bare = digits.find_first_not_of("0123456789abcdefABCDEF") == std::string_view::npos;
  const std::size_t zeros = digits.find_first_not_of('0');
  if (!is_bare || zeros == std::string_view::npos) return;
  throw UserError(
      fmt::format("{} is '{:.40}', which may be hex or decimal; write 0x in front of hex, and "
                  "decimal numbers without leading zeros",
                  what, text));
}

// Each key's value. It is valid until the parser takes the next line.
class LineFields {
 public:
  // `line` is followed by simdjson's padding.
  LineFields(simdjson::dom::parser& parser, std::string_view line) {
    simdjson::dom::element document;
    if (const auto failure = parser.parse(line.data(), line.size(), false).get(document)) {
      throw UserError(
          fmt::format("the line is cut short or is not JSON ({}); write one object a line",
                      simdjson::error_message(failure)));
    }
    simdjson::dom::object object;
    if (document.get(object) != simdjson::SUCCESS) refuse_shape();
    for (const auto [name, value] : object) {
      const std::size_t key = index_of_word(name, history_keys, "key");
      if (values_[key]) throw UserError(fmt::format("\"{}\" is given twice; keep one", name));
      if (value.is_object() || value.is_array()) refuse_shape();
      if (!value.is_null()) values_[key] = value;  // a null stands for a key that is left out
    }
  }

  const std::optional<simdjson::dom::element>& find(HistoryKey key) const {
    return values_[static_cast<std::size_t>(key)];
  }

  // Of a key that is there.
  std::string_view text(HistoryKey key) const {
    return text_of(*find(key), digits_[static_cast<std::size_t>(key)]);
  }

 private:
  using Digits = std::array<char, 32>;

  template <typename Number, typename... Style>
  static std::string_view printed(simdjson::dom::element value, Digits& digits, Style... style) {
    const Number number = value.get<Number>().value_unsafe();
    return {digits.data(), std::to_chars(digits.begin(), digits.end(), number, style...).ptr};
  }

  static std::string_view text_of(simdjson::dom::element value, Digits& digits) {
    using Type = simdjson::dom::element_type;
    switch (value.type()) {
      case Type::STRING: return value.get_string().value_unsafe();
      case Type::INT64: return printed<std::int64_t>(value, digits);
      case Type::UINT64: return printed<std::uint64_t>(value, digits);
      case Type::DOUBLE: return printed<double>(value, digits, std::chars_format::scientific);
      case Type::BOOL: return value.get_bool().value_unsafe() ? "1" : "0";
      default: refuse_shape();
    }
  }

  [[noreturn]] static void refuse_shape() {
    throw UserError(R"(a line is one flat object, like {"thread": 0, "op": "add", )"
                    R"("operand": "0x1", "returned": "0x0"})");
  }

  std::array<std::optional<simdjson::dom::element>, history_keys.size()> values_;
  mutable std::array<Digits, history_keys.size()> digits_;
};

class CallReader {
 public:
  CallReader(simdjson::dom::parser& parser, std::string_view line, Format format)
      : fields_(parser, line), format_(format) {}

  RecordedCall read() const {
    RecordedCall call{.thread = count(HistoryKey::thread),
                      .op = parse<Op>(text(HistoryKey::op)),
                      .operand = argument(HistoryKey::operand)};
    if (!has_meaning(format_, call.op)) {
      throw UserError(fmt::format("the op {} has no meaning for {}; check --format",
                                  name_of(call.op), name_of(format_)));
    }
    if (facts(call.op).ties_lanes && !moves_bits(call.op)) {
      throw UserError(fmt::format("a history cannot have the op {}", name_of(call.op)));
    }
    if (call.op == Op::cas) call.expected = argument(HistoryKey::expected);
    if (fields_.find(HistoryKey::returned)) call.returned = bits(HistoryKey::returned);
    if (!fields_.find(HistoryKey::start) && !fields_.find(HistoryKey::end)) return call;

    call.start = count(HistoryKey::start);
    call.end = count(HistoryKey::end);
    if (call.end < call.start) {
      throw UserError("the call ends before it starts; take both times from one counter");
    }
    return call;
  }

 private:
  static std::string_view word_for(HistoryKey key) {
    return history_keys[static_cast<std::size_t>(key)];
  }

  std::string_view text(HistoryKey key) const {
    if (fields_.find(key)) return fields_.text(key);
    throw UserError(fmt::format("\"{}\" is missing; add it", word_for(key)));
  }

  std::uint64_t count(HistoryKey key) const {
    if (const auto& value = fields_.find(key); value && value->is_uint64())
      return value->get_uint64().value_unsafe();
    refuse_zero_padded(text(key), word_for(key));
    if (const std::optional<std::uint64_t> number = whole_number(text(key))) return *number;
    throw UserError(fmt::format("{} takes a whole number from 0 to 2^64 - 1, not '{:.40}'",
                                word_for(key), text(key)));
  }

  Bits bits(HistoryKey key) const { return parse_bits(text(key), format_, word_for(key)); }

  // A faulty atomic may return any byte as a bool, but it cannot be given one.
  Bits argument(HistoryKey key) const {
    const Bits value = bits(key);
    if (format_ == Format::boolean && value > 1) {
      throw UserError(fmt::format("{} is a bool, so it takes 0 or 1", word_for(key)));
    }
    return value;
  }

  LineFields fields_;
  Format format_;
};

std::ifstream open_history(const std::filesystem::path& file) {
  std::error_code no_size;
  const std::uintmax_t size = std::filesystem::file_size(file, no_size);
  if (!no_size && size > max_file_bytes) {
    throw UserError(
        fmt::format("{} has {} bytes; the limit is {}", file.string(), size, max_file_bytes));
  }
  std::ifstream stream(file, std::ios::binary);
  if (stream) stream.peek();
  if (stream.fail()) {
    throw UserError(fmt::format("cannot read {}: {}", file.string(), std::strerror(errno)));
  }
  return stream;
}

std::string_view next_line(std::ifstream& stream, std::string& buffer) {
  stream.getline(buffer.data(), max_history_line_bytes + 1);
  if (stream.bad()) throw UserError(fmt::format("cannot read it: {}", std::strerror(errno)));
  if (stream.fail() && !stream.eof()) {
    throw UserError(fmt::format("the line has more than {} bytes; write one call a line",
                                max_history_line_bytes));
  }
  const std::string_view line(buffer.data(), stream.gcount() - (stream.eof() ? 0 : 1));
  if (line.find('\0') != std::string_view::npos) {
    throw UserError("the line holds a zero byte; write the history as UTF-8 text");
  }
  return trim(without_bom(line));
}

}  // namespace

Bits parse_bits(std::string_view text, Format format, std::string_view what) {
  const bool negative = text.starts_with('-');
  const std::optional<std::uint64_t> number = whole_number(text.substr(negative ? 1 : 0));
  const bool hex = contains(text, "x") || contains(text, "X");
  // For a float, 1 could mean 1.0 as well as the smallest subnormal.
  if (is_float(format) && (!number || negative || (!hex && *number != 0))) {
    throw UserError(fmt::format("{} takes the bits of the {} in hex, like {}, not '{:.40}'", what,
                                name_of(format), to_hex(format, 0), text));
  }
  refuse_zero_padded(text, what);
  const Bits lowest = facts(format).is_signed ? sign_bit(format) : 0;
  if (!number || *number > (negative ? lowest : mask_of(format))) {
    throw UserError(fmt::format("{} takes a whole number that fits {}, like {}, not '{:.40}'", what,
                                name_of(format), to_hex(format, 1), text));
  }
  return (negative ? 0 - *number : *number) & mask_of(format);
}

void read_history(const std::filesystem::path& file, Format format,
                  const std::function<void(const RecordedCall&)>& use) {
  std::ifstream stream = open_history(file);
  std::string buffer(max_history_line_bytes + 1 + simdjson::SIMDJSON_PADDING, '\0');
  simdjson::dom::parser parser;
  for (std::uint32_t number = 1; !stream.eof(); ++number) {
    try {
      const std::string_view line = next_line(stream, buffer);
      if (line.empty() && stream.eof()) return;
      if (number > max_history_lines) {
        throw UserError(
            fmt::format("a history has at most {} lines; record fewer", max_history_lines));
      }
      if (line.empty()) continue;
      RecordedCall call = CallReader(parser, line, format).read();
      call.line = number;
      use(call);
    } catch (const UserError& error) {
      throw UserError(fmt::format("{}, line {}: {}", file.string(), number, error.what()));
    }
  }
}

}  // namespace atomcheck::codec
