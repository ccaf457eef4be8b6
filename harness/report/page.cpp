#include "report/page.h"

#include <fmt/format.h>

#include <utility>

#include "report/text.h"

namespace atomcheck::report {

void Page::line(std::string_view text, Lead lead) {
  std::string shown = printable(text);
  const std::size_t start = shown.find(lead.word);
  if (colour_ && !lead.word.empty() && start != std::string::npos) {
    const int colour = lead.verdict == Verdict::pass           ? 32
                       : lead.verdict == Verdict::inconclusive ? 33
                                                               : 31;
    shown.replace(start, lead.word.size(), fmt::format("\x1b[1;{}m{}\x1b[0m", colour, lead.word));
  }
  text_.append(shown).append("\n");
  is_after_blank_ = text.empty();
}

void Page::blank_line() {
  if (!is_after_blank_) line("");
}

void Page::paragraph(std::string_view text, std::size_t indent, Lead lead) {
  std::size_t hanging = 0;
  for (const std::string& part : wrapped(text, width - indent - 2)) {
    line(std::string(indent + std::exchange(hanging, 2), ' ') + part, std::exchange(lead, {}));
  }
}

void Page::field(std::string_view label, const std::vector<std::string>& lines) {
  for (const std::string& text : lines) {
    line(fmt::format("    {:{}}{}", std::exchange(label, ""), label_width - 4, text));
  }
}

void Page::reason(std::string_view text, std::size_t indent) {
  if (text.find('\n') == std::string_view::npos) return paragraph(text, indent);
  for (const std::string& part : wrapped(text, std::string::npos)) {
    line(std::string(indent, ' ') + part);
  }
}

std::string Page::take() {
  return std::exchange(text_, "");
}

}  // namespace atomcheck::report
