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

}  // namespace

std::optional<Format> format_of_type(std::string_view type) {
  const std::string_view name = without_known_namespaces(trim(type));
  for (const Format format : every<Format>()) {
    std::istringstream spellings{std::string(facts(format).types)};
    for (std::string spelling; spellings >> spelling;) {
      if (spelling == name) return format;
    }
  }
  return built_in_integer(type);
}

}  // namespace atomcheck::manifest
