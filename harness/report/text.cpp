#include "report/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/nowide/convert.hpp>
#include <cctype>

namespace atomcheck::report {
namespace {

std::string quoted(const std::string& word) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 ||
           std::string_view("_-+./=,:@").find(static_cast<char>(letter)) != std::string_view::npos;
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return word;
  std::string text = "'";
  for (const char letter : word) text += letter == '\'' ? "'\\''" : std::string(1, letter);
  return text + "'";
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::string shell_command(const std::vector<std::string>& words) {
  std::string command;
  for (const std::string& word : words) command += (command.empty() ? "" : " ") + quoted(word);
  return command;
}

std::vector<std::string> wrapped(std::string_view text, std::size_t width) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    std::size_t end = std::min(text.find('\n'), text.size());
    if (end > width) {
      const std::size_t space = text.rfind(' ', width);
      end = space != std::string_view::npos && space > 0 ? space : std::min(text.find(' ', 1), end);
    }
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

std::string printable(std::string_view line) {
  if (line.ends_with('\r')) line.remove_suffix(1);
  std::wstring shown;
  for (const wchar_t letter : boost::nowide::widen(line.data(), line.size())) {
    const auto code = std::char_traits<wchar_t>::to_int_type(letter);
    const bool is_control = (code < 0x20 && code != '\t') || (code >= 0x7f && code <= 0x9f);
    const bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    if (is_control || reorders) {
      shown += boost::nowide::widen(is_control ? fmt::format("\\x{:02x}", code)
                                               : fmt::format("\\u{:04x}", code));
    } else {
      shown += letter;
    }
  }
  return boost::nowide::narrow(shown);
}

std::string short_source(std::string_view source) {
  return std::string(source.substr(source.rfind('/') + 1));
}

}  // namespace atomcheck::report
