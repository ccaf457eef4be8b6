// Moves values into and out of JSON. A struct takes part through one function, fields(io, value),
// that lists its members for both directions.
#pragma once

#include <fmt/format.h>

#include <charconv>
#include <concepts>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "codec/json_document.h"
#include "model/names.h"
#include "support/error.h"

namespace atomcheck::codec {

// How one type is written: `write(value)` gives the JSON, and `read(json, value)` throws UserError.
template <typename Value>
struct Plain;

inline void expect_json(bool holds, std::string_view what) {
  if (!holds) throw UserError(fmt::format("it must be {}", what));
}

inline const std::string& string_in(const Json& json) {
  expect_json(json.is_string(), "a string");
  return json.get_ref<const std::string&>();
}

template <typename Number>
Number parse_digits(std::string_view digits, int base) {
  Number number = 0;
  const auto [stop, failure] =
      std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  expect_json(failure == std::errc() && stop == digits.data() + digits.size(),
              base == 16 ? "hex digits that fit" : "decimal digits that fit");
  return number;
}

template <std::integral Number>
struct Plain<Number> {
  static Json write(Number value) { return value; }
  static void read(const Json& json, Number& value) {
    expect_json(json.is_number_integer(), "a whole number");
    const bool fits = json.is_number_unsigned() ? std::in_range<Number>(json.get<std::uint64_t>())
                                                : std::in_range<Number>(json.get<std::int64_t>());
    expect_json(fits, "within its range");
    value = json.get<Number>();
  }
};

template <>
struct Plain<bool> {
  static Json write(bool value) { return value; }
  static void read(const Json& json, bool& value) {
    expect_json(json.is_boolean(), "true or false");
    value = json.get<bool>();
  }
};

template <>
struct Plain<std::string> {
  static Json write(const std::string& value) { return value; }
  static void read(const Json& json, std::string& value) { value = string_in(json); }
};

template <>
struct Plain<std::filesystem::path> {
  static Json write(const std::filesystem::path& value) {
    return value.empty() ? Json() : Json(value.string());
  }
  static void read(const Json& json, std::filesystem::path& value) {
    value = json.is_null() ? "" : string_in(json);
  }
};

template <typename Enum>
  requires std::is_enum_v<Enum>
struct Plain<Enum> {
  static Json write(Enum value) { return name_of(value); }
  static void read(const Json& json, Enum& value) { value = parse<Enum>(string_in(json)); }
};

// A result that never got as far as a target has none.
template <>
struct Plain<Arch> {
  static Json write(const Arch& value) { return value == Arch() ? "" : name_of(value); }
  static void read(const Json& json, Arch& value) {
    value = string_in(json).empty() ? Arch() : parse_arch(string_in(json));
  }
};

template <typename Item, typename Style = Plain<Item>>
struct Nullable {
  static Json write(const std::optional<Item>& value) {
    return value ? Style::write(*value) : Json();
  }
  static void read(const Json& json, std::optional<Item>& value) {
    if (!json.is_null()) Style::read(json, value.emplace());
  }
};

template <typename Item>
struct Plain<std::optional<Item>> : Nullable<Item> {};

template <typename Item>
struct Plain<std::vector<Item>> {
  static Json write(const std::vector<Item>& items) {
    Json json = Json::array();
    for (const Item& item : items) json.push_back(Plain<Item>::write(item));
    return json;
  }
  static void read(const Json& json, std::vector<Item>& items) {
    expect_json(json.is_array(), "a list");
    items.clear();
    for (const Json& item : json) Plain<Item>::read(item, items.emplace_back());
  }
};

template <typename Key, typename Item>
struct Plain<std::map<Key, Item>> {
  static Json write(const std::map<Key, Item>& items) {
    Json json = Json::object();
    for (const auto& [key, item] : items) {
      json[string_in(Plain<Key>::write(key))] = Plain<Item>::write(item);
    }
    return json;
  }
  static void read(const Json& json, std::map<Key, Item>& items) {
    expect_json(json.is_object(), "an object");
    for (const auto& entry : json.items()) {
      Key key;
      Plain<Key>::read(Json(entry.key()), key);
      Plain<Item>::read(entry.value(), items[key]);
    }
  }
};

template <>
struct Plain<KindSet> {
  static Json write(KindSet value) {
    std::vector<Kind> kinds = every<Kind>();
    std::erase_if(kinds, [&](Kind kind) { return !value.contains(kind); });
    return Plain<std::vector<Kind>>::write(kinds);
  }
  static void read(const Json& json, KindSet& value) {
    std::vector<Kind> kinds;
    Plain<std::vector<Kind>>::read(json, kinds);
    for (const Kind kind : kinds) value.insert(kind);
  }
};

// "0x3c00".
struct Hex {
  static Json write(CellBits value) { return fmt::format("{:#x}", value); }
  template <typename Number>
  static void read(const Json& json, Number& value) {
    const std::string_view text = string_in(json);
    expect_json(text.starts_with("0x"), "hex digits after 0x");
    const std::string_view digits = text.substr(2);
    value = 0;
    if constexpr (sizeof(Number) > sizeof(Bits)) {
      const std::size_t high = digits.size() - std::min(digits.size(), 2 * sizeof(Bits));
      if (high > 0) value = Number{parse_digits<Bits>(digits.substr(0, high), 16)} << 64;
      value |= parse_digits<Bits>(digits.substr(high), 16);
    } else {
      value = parse_digits<Number>(digits, 16);
    }
  }
};

// A number in a string, since many JSON tools round to 53 bits.
struct Digits {
  static Json write(std::uint64_t value) { return std::to_string(value); }
  static void read(const Json& json, std::uint64_t& value) {
    value = parse_digits<std::uint64_t>(json.is_number() ? json.dump() : string_in(json), 10);
  }
};

// Two hex digits a byte, in address order.
struct HexBytes {
  static Json write(const std::vector<std::uint8_t>& bytes) {
    std::string text;
    for (const std::uint8_t byte : bytes) fmt::format_to(std::back_inserter(text), "{:02x}", byte);
    return text;
  }
  static void read(const Json& json, std::vector<std::uint8_t>& bytes) {
    const std::string_view text = string_in(json);
    expect_json(text.size() % 2 == 0, "two hex digits a byte");
    for (std::size_t at = 0; at < text.size(); at += 2) {
      bytes.push_back(parse_digits<std::uint8_t>(text.substr(at, 2), 16));
    }
  }
};

// A long list of structs: the first row names the columns.
struct Table {
  template <typename Item>
  static Json write(const std::vector<Item>& items) {
    Json rows = Json::array();
    for (const Item& item : items) {
      const Json object = Plain<Item>::write(item);
      if (rows.empty()) {
        Json& columns = rows.emplace_back(Json::array());
        for (const auto& entry : object.items()) columns.push_back(entry.key());
      }
      Json& row = rows.emplace_back(Json::array());
      for (const Json& cell : object) row.push_back(cell);
    }
    return rows;
  }
  template <typename Item>
  static void read(const Json& rows, std::vector<Item>& items) {
    expect_json(rows.is_array() && (rows.empty() || rows[0].is_array()), "a list of rows");
    Json object = Json::object();
    for (std::size_t row = 1; row < rows.size(); ++row) {
      expect_json(rows[row].is_array() && rows[row].size() == rows[0].size(), "rows of one length");
      for (std::size_t column = 0; column < rows[0].size(); ++column) {
        object[string_in(rows[0][column])] = rows[row][column];
      }
      Plain<Item>::read(object, items.emplace_back());
    }
  }
};

struct FieldWriter {
  template <typename Value, typename Style = Plain<Value>>
  void required(const char* key, const Value& value, Style /*style*/ = {}) {
    object[key] = Style::write(value);
  }
  template <typename Value, typename Style = Plain<Value>>
  void optional(const char* key, const Value& value, Style style = {}) {
    required(key, value, style);
  }

  Json object = Json::object();
};

// Skips unknown keys, so that later releases can add some.
struct FieldReader {
  template <typename Value, typename Style = Plain<Value>>
  void required(const char* key, Value& value, Style style = {}) {
    if (!object.contains(key)) throw UserError(fmt::format("\"{}\" is missing", key));
    optional(key, value, style);
  }
  template <typename Value, typename Style = Plain<Value>>
  void optional(const char* key, Value& value, Style /*style*/ = {}) {
    const auto found = object.find(key);
    if (found == object.end()) return;
    try {
      Style::read(*found, value);
    } catch (const UserError& error) {
      throw UserError(fmt::format("in \"{}\": {}", key, error.what()));
    }
  }

  const Json& object;
};

template <typename Struct>
struct Plain {
  static Json write(const Struct& value) {
    FieldWriter writer;
    // fields() serves the reader too, so it takes no const; the writer changes nothing.
    fields(writer, const_cast<Struct&>(value));
    return std::move(writer.object);
  }
  static void read(const Json& json, Struct& value) {
    expect_json(json.is_object(), "an object");
    FieldReader reader{json};
    fields(reader, value);
  }
};

}  // namespace atomcheck::codec
