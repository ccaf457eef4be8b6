#include "scan/type_text.h"

#include <algorithm>
#include <cctype>
#include <set>

#include "manifest/type_names.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

bool remove_last_word(std::string_view& text, std::string_view word) {
  if (!text.ends_with(word)) return false;
  const std::string_view rest = text.substr(0, text.size() - word.size());
  if (!rest.empty() && is_identifier_letter(rest.back())) return false;
  text = trim(rest);
  return true;
}

// Returns whether const was among them.
bool remove_last_qualifiers(std::string_view& text) {
  bool is_const = false;
  while (true) {
    if (remove_last_word(text, "const")) {
      is_const = true;
    } else if (!remove_last_word(text, "volatile") && !remove_last_word(text, "restrict") &&
               !remove_last_word(text, "__restrict") && !remove_last_word(text, "__restrict__")) {
      return is_const;
    }
  }
}

int bracket_step(char letter) {
  if (letter == '<' || letter == '(' || letter == '{') return 1;
  return letter == '>' || letter == ')' || letter == '}' ? -1 : 0;
}

}  // namespace

PassedType passed_type(std::string_view type) {
  PassedType passed;
  std::string_view text = trim(type);
  passed.is_const = remove_last_qualifiers(text);
  if (text.ends_with("&&")) {
    text.remove_suffix(2);
  } else if (text.ends_with("[]")) {
    passed.passing = Passing::pointer;
    text.remove_suffix(2);
  } else if (text.ends_with('*') || text.ends_with('&')) {
    passed.passing = text.back() == '*' ? Passing::pointer : Passing::reference;
    text.remove_suffix(1);
  }
  text = trim(text);
  if (passed.passing != Passing::value) passed.is_const = remove_last_qualifiers(text);
  for (const std::string_view qualifier : {"const ", "volatile "}) {
    if (!text.starts_with(qualifier)) continue;
    passed.is_const = passed.is_const || qualifier == "const ";
    text.remove_prefix(qualifier.size());
  }
  passed.target = text;
  return passed;
}

std::optional<Format> format_named(std::string_view type) {
  if (const std::optional<Format> known = manifest::format_of_type(type)) return known;
  if (type.ends_with('>') && contains(without_template_arguments(type), "omplex")) {
    return manifest::format_of_type("thrust::complex" + std::string(type.substr(type.find('<'))));
  }
  const std::size_t colons = type.rfind("::");
  std::string name(colons == std::string_view::npos ? type : type.substr(colons + 2));
  std::erase(name, '_');
  for (char& letter : name) {
    letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  }
  if (name.ends_with("16t") || name.ends_with("halft")) name.pop_back();
  if (name.ends_with("bfloat16") || name.ends_with("bf16") || name.ends_with("bhalf")) {
    return Format::bf16;
  }
  const bool is_half = name.ends_with("half") || name.ends_with("float16") ||
                       name.ends_with("fp16") || name == "f16";
  return is_half ? std::optional(Format::f16) : std::nullopt;
}

std::string map_words(std::string_view text,
                      const std::function<std::string(std::string_view)>& replacement) {
  const auto in_word = [](char letter) { return is_identifier_letter(letter) || letter == '$'; };
  std::string result;
  auto end = text.begin();
  while (end != text.end()) {
    const auto start = std::find_if(end, text.end(), in_word);
    result.append(end, start);
    end = std::find_if_not(start, text.end(), in_word);
    if (start != end) result += replacement({start, end});
  }
  return result;
}

std::string with_arguments(std::string_view text, const std::vector<std::string>& arguments) {
  return map_words(text, [&](std::string_view word) {
    for (std::size_t position = 0; position < arguments.size(); ++position) {
      if (word == '$' + std::to_string(position)) return arguments[position];
    }
    return std::string(word);
  });
}

bool mentions_parameter(std::string_view text, std::size_t position) {
  bool found = false;
  map_words(text, [&](std::string_view word) {
    found = found || word == '$' + std::to_string(position);
    return "";
  });
  return found;
}

std::string without_template_arguments(std::string_view name) {
  std::string result;
  int depth = 0;
  for (const char letter : name) {
    if (letter == '<') ++depth;
    if (depth == 0) result += letter;
    if (letter == '>' && depth > 0) --depth;
  }
  return result;
}

std::vector<std::string> list_items(std::string_view list) {
  std::vector<std::string> items;
  int depth = 0;
  std::size_t start = 0;
  for (std::size_t at = 0; at < list.size(); ++at) {
    depth += bracket_step(list[at]);
    if (list[at] != ',' || depth > 0) continue;
    items.emplace_back(trim(list.substr(start, at - start)));
    start = at + 1;
  }
  if (!trim(list).empty()) items.emplace_back(trim(list.substr(start)));
  return items;
}

}  // namespace atomcheck::scan
