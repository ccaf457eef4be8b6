#include "support/text.h"

#include <algorithm>
#include <cctype>

namespace atomcheck {

std::string_view trim(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const std::size_t first = text.find_first_not_of(blanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(blanks) + 1 - first);
}

bool is_identifier_letter(char letter) {
  return std::isalnum(static_cast<unsigned char>(letter)) != 0 || letter == '_';
}

std::vector<std::string_view> words_in(std::string_view text) {
  std::vector<std::string_view> words;
  auto end = text.begin();
  while (true) {
    const auto start = std::find_if(end, text.end(), is_identifier_letter);
    if (start == text.end()) return words;
    end = std::find_if_not(start, text.end(), is_identifier_letter);
    words.emplace_back(start, end);
  }
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines.push_back(line);
  }
  return lines;
}

std::vector<std::string> split_lists(const std::vector<std::string>& items) {
  std::vector<std::string> words;
  const auto add = [&](std::string_view part) {
    const std::string_view word = trim(part);
    if (!word.empty() && std::ranges::find(words, word) == words.end()) words.emplace_back(word);
  };
  for (const std::string_view item : items) {
    int depth = 0;
    std::size_t start = 0;
    for (std::size_t at = 0; at < item.size(); ++at) {
      if (item[at] == '<' || item[at] == '(') ++depth;
      if (item[at] == '>' || item[at] == ')') --depth;
      if (item[at] != ',' || depth > 0) continue;
      add(item.substr(start, at - start));
      start = at + 1;
    }
    add(item.substr(start));
  }
  return words;
}

std::string substitute(std::string_view text, std::string_view opener,
                       const std::function<std::string(const std::string&)>& value_of) {
  std::string result;
  while (!text.empty()) {
    if (text.starts_with(opener)) {
      const std::string_view rest = text.substr(opener.size());
      const std::string name(rest.begin(), std::ranges::find_if_not(rest, is_identifier_letter));
      const bool named = !name.empty() && std::isdigit(static_cast<unsigned char>(name[0])) == 0;
      if (named && rest.substr(name.size()).starts_with('}')) {
        result += value_of(name);
        text = rest.substr(name.size() + 1);
        continue;
      }
    }
    result += text.front();
    text.remove_prefix(1);
  }
  return result;
}

}  // namespace atomcheck
