// Lays out lines for a terminal. All text passes through here, so none of it can act on one.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/report.h"

namespace atomcheck::report {

class Page {
 public:
  static constexpr std::size_t width = 100;
  static constexpr std::size_t label_width = 14;
  static constexpr std::size_t field_width = width - label_width;

  // The first word of a line, in the colour of a verdict.
  struct Lead {
    std::string_view word;
    Verdict verdict;
  };

  explicit Page(bool colour) : colour_(colour) {}

  void line(std::string_view text, Lead lead = {});
  void blank_line();
  void paragraph(std::string_view text, std::size_t indent, Lead lead = {});
  void field(std::string_view label, const std::vector<std::string>& lines);

  // A compiler's own lines point at columns, so a text of several lines is not wrapped.
  void reason(std::string_view text, std::size_t indent);

  // The text since the last call.
  std::string take();

 private:
  bool colour_;
  bool is_after_blank_ = true;
  std::string text_;
};

}  // namespace atomcheck::report
