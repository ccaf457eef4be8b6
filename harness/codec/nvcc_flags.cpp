#include "codec/nvcc_flags.h"

#include <fmt/format.h>

#include <array>
#include <cctype>
#include <optional>
#include <string_view>

#include "support/error.h"
#include "support/text.h"

namespace atomcheck::codec {
namespace {

struct ValuedOption {
  std::string_view short_name;
  std::string_view long_name;
  bool joins = false;  // its value may follow with nothing in between
};

constexpr auto valued_options = std::to_array<ValuedOption>({
    {"-I", "--include-path", true},
    {"-isystem", "--system-include", true},
    {"-include", "--pre-include"},
    {"-D", "--define-macro", true},
    {"-U", "--undefine-macro", true},
    {"-arch", "--gpu-architecture"},
    {"-code", "--gpu-code"},
    {"-gencode", "--generate-code"},
    {"-ccbin", "--compiler-bindir"},
    {"-std", "--std"},
    {"-o", "--output-file"},
    {"-MF", "--dependency-output"},
    {"-MT", "--dependency-target-name"},
    {"-optf", "--options-file"},
    {"-Xcompiler", "--compiler-options"},
    {"-Xptxas", "--ptxas-options"},
    {"-Xlinker", "--linker-options"},
});

// The value that `word` itself holds, empty if the next word does; nothing for another option.
std::optional<std::string_view> attached_value(std::string_view word, const ValuedOption& option) {
  for (const std::string_view name : {option.long_name, option.short_name}) {
    if (!word.starts_with(name)) continue;
    const std::string_view rest = word.substr(name.size());
    if (rest.starts_with('=') || rest.starts_with(' ')) return trim(rest.substr(1));
    if (rest.empty() || (option.joins && name == option.short_name)) return rest;
  }
  return std::nullopt;
}

Flag take_flag(const std::vector<std::string>& words, std::size_t& next) {
  const std::string& word = words[next++];
  for (const ValuedOption& option : valued_options) {
    const std::optional<std::string_view> attached = attached_value(word, option);
    if (!attached) continue;
    Flag flag{std::string(option.short_name), std::string(*attached)};
    if (flag.value.empty() && next < words.size()) flag.value = words[next++];
    if (flag.value.empty()) throw UserError(fmt::format("the nvcc flag {} needs a value", word));
    return flag;
  }
  return {word, ""};
}

}  // namespace

std::vector<std::string> split_command_line(std::string_view text) {
  std::vector<std::string> words(1);
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const std::string_view escapable = quote == 0 ? "\"'\\ ()$<>" : quote == '"' ? "\"\\$" : "";
    if (letter == '\\' && at + 1 < text.size() && contains(escapable, text.substr(at + 1, 1))) {
      words.back() += text[++at];
    } else if (quote != 0 && letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '"' || letter == '\'')) {
      quote = letter;
    } else if (quote == 0 && std::isspace(static_cast<unsigned char>(letter)) != 0) {
      words.emplace_back();
    } else {
      words.back() += letter;
    }
  }
  if (quote != 0) throw UserError("a quote in the flags is not closed; write them as a list");
  std::erase(words, "");
  return words;
}

std::vector<Flag> parse_flags(const std::vector<std::string>& words) {
  std::vector<Flag> flags;
  for (std::size_t next = 0; next < words.size();) {
    Flag flag = take_flag(words, next);
    if (!flag.option.empty()) flags.push_back(std::move(flag));
  }
  return flags;
}

std::vector<std::string> words_of(const std::vector<Flag>& flags) {
  std::vector<std::string> words;
  for (const Flag& flag : flags) {
    words.push_back(flag.option);
    if (!flag.value.empty()) words.push_back(flag.value);
  }
  return words;
}

std::vector<std::string> map_paths(const std::vector<std::string>& words,
                                   const std::function<std::string(const std::string&)>& change) {
  std::vector<Flag> flags = parse_flags(words);
  for (Flag& flag : flags) {
    if (flag.names_path()) flag.value = change(flag.value);
  }
  return words_of(flags);
}

}  // namespace atomcheck::codec
