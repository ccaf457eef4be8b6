#include "manifest/type_names.h"

#include <algorithm>
#include <limits>
#include <map>
#include <set>
#include <sstream>
#include <string>

#include "support/text.h"

namespace atomcheck::manifest {
namespace {

// The words of a built-in integer type may come in any order.
std::optional<Format> built_in_integer(std::string_view type) {
  static const std::set<std::string> keywords{"signed", "unsigned", "char", "short", "int", "long"};
  std::set<std::string> words;
  std::istringstream stream{std::string(type)};
  for (std::string word; stream >> word;) words.insert(word);
  if (words.empty() || !std::ranges::includes(keywords, words)) return std::nullopt;

  const bool plain_char = words == std::set<std::string>{"char"};
  const bool is_signed =
      plain_char ? std::numeric_limits<char>::is_signed : !words.contains("unsigned");
  if (words.contains("char")) return is_signed ? Format::i8 : Format::u8;
  if (words.contains("short")) return is_signed ? Format::i16 : Format::u16;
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
  static const std::map<Format, std::set<std::string_view>> names{
      {Format::f16, {"half", "__half", "nv_half", "__nv_half", "Half"}},
      {Format::bf16, {"nv_bfloat16", "__nv_bfloat16", "BFloat16"}},
      {Format::f32, {"float"}},
      {Format::f64, {"double"}},
      {Format::f16x2, {"half2", "__half2", "nv_half2", "__nv_half2"}},
      {Format::bf16x2, {"nv_bfloat162", "__nv_bfloat162"}},
      {Format::i8, {"int8_t"}},
      {Format::u8, {"uint8_t"}},
      {Format::i16, {"int16_t"}},
      {Format::u16, {"uint16_t", "ushort", "char16_t"}},
      {Format::i32, {"int32_t"}},
      {Format::u32, {"uint32_t", "uint", "char32_t"}},
      {Format::i64, {"int64_t", "intptr_t", "intmax_t", "ptrdiff_t", "ssize_t"}},
      {Format::u64, {"uint64_t", "uintptr_t", "uintmax_t", "size_t", "ulong"}},
      {Format::boolean, {"bool"}},
  };
  const std::string_view name = without_known_namespaces(trim(type));
  for (const auto& [format, spellings] : names) {
    if (spellings.contains(name)) return format;
  }
  return built_in_integer(type);
}

}  // namespace atomcheck::manifest
