// Small jobs on the text that users write.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace atomcheck {

std::string_view trim(std::string_view text);

bool is_identifier_letter(char letter);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

inline std::string_view without_bom(std::string_view text) {
  return text.starts_with("\xef\xbb\xbf") ? text.substr(3) : text;
}

// The runs of letters, digits and underscores.
std::vector<std::string_view> words_in(std::string_view text);

// Without their line ends, CRLF included.
std::vector<std::string_view> lines_of(std::string_view text);

// Splits each item at the commas that are outside <> and (), and drops repeats.
std::vector<std::string> split_lists(const std::vector<std::string>& items);

// Replaces each `opener` + identifier + "}" with what `value_of` gives for the identifier.
std::string substitute(std::string_view text, std::string_view opener,
                       const std::function<std::string(const std::string&)>& value_of);

}  // namespace atomcheck
