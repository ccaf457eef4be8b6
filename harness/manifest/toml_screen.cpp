#include "manifest/toml_screen.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.h"
#include "support/text.h"

namespace atomcheck::manifest {
namespace {

constexpr unsigned max_dots_in_line = 32;

class TomlScreen {
 public:
  TomlScreen(std::string_view text, const std::filesystem::path& file)
      : text_(without_bom(text)), file_(file) {}

  void run() {
    unsigned dots = 0;
    while (at_ < text_.size()) {
      const char letter = text_[at_];
      if (letter == '#') {
        at_ = text_.find('\n', at_);
      } else if (letter == '"' || letter == '\'') {
        skip_string(letter);
      } else {
        if (!is_ascii(at_)) refuse("this is not TOML: a letter outside ASCII needs plain quotes");
        if (letter == '\n') dots = 0;
        if (letter == '.' && ++dots > max_dots_in_line) refuse("its keys have too many dots");
        ++at_;
      }
    }
  }

 private:
  void skip_string(char quote) {
    const std::string triple(3, quote);
    const std::string delimiter = looking_at(triple) ? triple : std::string(1, quote);
    at_ += delimiter.size();
    for (; at_ < text_.size() && !looking_at(delimiter); ++at_) {
      if (quote != '"' || text_[at_] != '\\') continue;
      if (!is_ascii(text_.find_first_not_of(" \t\r\n", ++at_))) {
        refuse("a letter outside ASCII follows a backslash; use single quotes");
      }
    }
    // The text of a long string may end in quotes of its own.
    at_ = delimiter == triple ? text_.find_first_not_of(quote, at_) : at_ + 1;
  }

  bool looking_at(std::string_view word) const { return text_.substr(at_).starts_with(word); }

  bool is_ascii(std::size_t at) const {
    return at >= text_.size() || static_cast<unsigned char>(text_[at]) < 0x80;
  }

  [[noreturn]] void refuse(std::string_view problem) const {
    const auto line = 1 + std::ranges::count(text_.substr(0, at_), '\n');
    throw UserError(fmt::format("{}:{}: {}", file_.string(), line, problem));
  }

  std::string_view text_;
  const std::filesystem::path& file_;
  std::size_t at_ = 0;
};

}  // namespace

void screen_toml(std::string_view text, const std::filesystem::path& file) {
  TomlScreen(text, file).run();
}

std::string with_ascii_only(std::string_view text) {
  std::string ascii(without_bom(text));
  std::ranges::replace_if(ascii, [](unsigned char byte) { return byte >= 0x80; }, '?');
  return ascii;
}

}  // namespace atomcheck::manifest
