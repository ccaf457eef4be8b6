#include "agreement/forms.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.h"

namespace atomcheck::agreement {
namespace {

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts(1);
  for (const char letter : text) {
    if (letter == separator) {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

std::vector<std::string> expand_choices(const std::string& text) {
  const std::size_t open = text.find('(');
  if (open == std::string::npos) return {text};
  const std::size_t close = text.find(')', open);
  const std::vector<std::string> tails = expand_choices(text.substr(close + 1));
  std::vector<std::string> texts;
  for (const std::string& choice : split(text.substr(open + 1, close - open - 1), '/')) {
    for (const std::string& tail : tails) texts.push_back(text.substr(0, open) + choice + tail);
  }
  return texts;
}

ptx::Format format_named(std::string_view type) {
  return ptx::look_up(ptx::formats, type).value();
}

// Takes "d" or "d:u32" off the front of `text`, notes it in the form, and gives its register.
std::string take_placeholder(std::string_view& text, std::string_view type, Form& form) {
  const char letter = text.front();
  text.remove_prefix(1);
  if (text.starts_with(':')) {
    type = {text.begin() + 1, std::find_if_not(text.begin() + 1, text.end(), is_identifier_letter)};
    text.remove_prefix(1 + type.size());
  }
  const ptx::Format format = format_named(type);
  std::string holder = fmt::format("%{}{}", letter, register_width(format));
  if (const std::size_t index = operand_letters.find(letter); index != std::string_view::npos) {
    form.operands.at(index) = format;
  } else if (std::ranges::count(form.results, holder, &Form::Result::holder) == 0) {
    form.results.push_back({holder, format});
  }
  return holder;
}

std::string fill_in(std::string_view text, std::string_view type, Form& form) {
  std::string ptx;
  while (!text.empty()) {
    const char letter = text.front();
    text.remove_prefix(1);
    if (letter == '$') {
      ptx += take_placeholder(text, type, form);
    } else if (letter == 'T' && ptx.ends_with('.')) {
      ptx += type;
    } else if (letter == 'B' && ptx.ends_with('.')) {
      ptx += fmt::format("b{}", format_named(type).width());
    } else {
      ptx += letter;
    }
  }
  return ptx;
}

}  // namespace

std::vector<Form> all_forms() {
  std::vector<Form> forms;
  for (const Family& family : all_families()) {
    for (const std::string& type : split(family.types, ' ')) {
      for (const std::string& instruction : expand_choices(family.instruction)) {
        Form form{family.target};
        form.name = fill_in(instruction, type, form);
        const std::string before = fill_in(family.before, type, form);
        form.ptx = fmt::format("{} {}; {}", before, form.name, fill_in(family.after, type, form));
        forms.push_back(std::move(form));
      }
    }
  }
  return forms;
}

}  // namespace atomcheck::agreement
