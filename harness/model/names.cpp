#include "model/names.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "support/error.h"

namespace atomcheck {
namespace {

std::string lower_case(std::string_view word) {
  std::string lowered(word);
  for (char& letter : lowered) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  return lowered;
}

}  // namespace

std::size_t index_of_word(std::string_view word, std::span<const std::string_view> words,
                          std::string_view noun) {
  auto found = std::ranges::find(words, word);
  if (found == words.end()) found = std::ranges::find(words, lower_case(word));
  if (found == words.end()) {
    throw UserError(
        fmt::format("unknown {} '{}'; use one of: {}", noun, word, fmt::join(words, " ")));
  }
  return static_cast<std::size_t>(found - words.begin());
}

std::string name_of(Arch arch) {
  return fmt::format("sm_{}{}", arch.number, arch.suffix);
}

Arch parse_arch(std::string_view word) {
  std::string text = lower_case(word);
  for (const std::string_view prefix : {"sm_", "sm", "compute_"}) {
    if (text.starts_with(prefix)) text.erase(0, prefix.size());
  }
  std::erase(text, '.');

  Arch arch;
  const char* const end = text.data() + text.size();
  arch.suffix.assign(std::from_chars(text.data(), end, arch.number).ptr, end);
  const bool known_suffix = arch.suffix.empty() || arch.suffix == "a" || arch.suffix == "f";
  if (arch.number < 30 || arch.number > 999 || !known_suffix) {
    throw UserError(fmt::format("unknown target '{}'; write it like sm_61", word));
  }
  return arch;
}

}  // namespace atomcheck
