#include "manifest/type_names.h"

#include <algorithm>
#include <limits>
#include <set>
#include <sstream>
#include <string>

#include "model/names.h"
#include "support/text.h"

namespace atomcheck::manifest {
namespace {

// The words of a built-in integer type may come in any order.
std::optional<Format> built_in_integer(std::string_view type) {
  static const std::set<std::string> keywords{"signed", "unsigned", "char",    "short",
                                              "int",    "long",     "__int128"};
  std::set<std::string> words;
  std::istringstream stream{std::string(type)};
  for (std::string word; stream >> word;) words.insert(word);
  if (words.empty() || !std::ranges::includes(keywords, words)) return std::nullopt;

  const bool plain_char = words == std::set<std::string>{"char"};
  const bool is_signed =
      plain_char ? std::numeric_limits<char>::is_signed : !words.contains("unsigned");
  if (words.contains("char")) return is_signed ? Format::i8 : Format::u8;
  if (words.contains("short")) return is_signed ? Format::i16 : Format::u16;
  if (words.contains("__int128")) return is_signed ? Format::i128 : Format::u128;
  if (words.contains("long")) return is_signed ? Format::i64 : Format::u64;
  return is_signed ? Format::i32 : Format::u32;
}

std::string_view without_known_namespaces(std::string_view type) {
  for (const std::string_view prefix :
       {"::", "cuda::", "std::", "c10::", "at::", "torch::", "headeronly::"}) {
    if (type.starts_with(prefix)) type.remove_prefix(prefix.size());
  }
  return type;
}

std::optional<Format> format_by_name(std::string_view type) {
  const std::string_view name = without_known_namespaces(trim(type));
  for (const Format format : every<Format>()) {
    std::istringstream spellings{std::string(facts(format).types)};
    for (std::string spelling; spellings >> spelling;) {
      if (spelling == name) return format;
    }
  }
  return built_in_integer(type);
}

// The type of a complex number's parts, or nothing.
std::string_view parts_of_complex(std::string_view type) {
  if (type == "cuComplex" || type == "cuFloatComplex") return "float";
  if (type == "cuDoubleComplex") return "double";
  const std::size_t open = type.find('<');
  const std::string_view name = trim(type.substr(0, open));
  if (!type.ends_with('>') || (name != "complex" && !name.ends_with("::complex"))) return "";
  return type.substr(open + 1, type.size() - open - 2);
}

}  // namespace

std::optional<TypeFacts> facts_of_type(std::string_view type) {
  if (const std::optional<Format> format = format_by_name(type)) {
    return TypeFacts{bytes_of(*format), {*format}};
  }
  const std::optional<Format> part = format_by_name(parts_of_complex(trim(type)));
  for (const Format pair : every<Format>()) {
    if (is_float(pair) && lanes_of(pair) == 2 && lane_format(pair) == part) {
      return TypeFacts{bytes_of(pair), {pair}, true};
    }
  }
  return std::nullopt;
}

std::optional<Format> format_of_type(std::string_view type) {
  const std::optional<TypeFacts> known = facts_of_type(type);
  return known ? std::optional(known->members.front()) : std::nullopt;
}

}  // namespace atomcheck::manifest
