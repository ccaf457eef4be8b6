#include <fmt/format.h>

#include "ptx/edits.h"
#include "ptx/lexer.h"
#include "ptx/module.h"
#include "ptx/syntax.h"

namespace atomcheck::ptx {
namespace {

// Versions count in tenths: 76 is PTX 7.6.
constexpr unsigned released_versions[] = {50, 60, 61, 62, 63, 64, 65, 70, 71, 72, 73, 74, 75, 76,
                                          77, 78, 80, 81, 82, 83, 84, 85, 86, 87, 88, 90, 91};

struct FirstVersion {
  unsigned target;
  unsigned version;
};

constexpr FirstVersion first_versions[] = {{70, 60},  {72, 61},  {75, 63}, {80, 70},  {86, 71},
                                           {87, 74},  {88, 90},  {89, 78}, {100, 86}, {103, 88},
                                           {110, 90}, {120, 87}, {121, 88}};

// A target that is not listed came with the one before it.
unsigned first_version_for(unsigned target) {
  unsigned version = 0;
  for (const FirstVersion& row : first_versions) {
    if (row.target <= target) version = row.version;
  }
  return version;
}

std::uint64_t tenths_of(std::string_view version) {
  const std::size_t dot = version.find('.');
  if (dot == std::string_view::npos) return 0;
  return 10 * parse_digits(version.substr(0, dot), 10).value_or(0) +
         parse_digits(version.substr(dot + 1), 10).value_or(0);
}

}  // namespace

std::vector<std::string> Module::with_older_versions() const {
  std::vector<std::string> texts;
  for (const unsigned version : released_versions) {
    if (version < first_version_for(syntax_->target) || version >= tenths_of(syntax_->version))
      continue;
    const std::string number = fmt::format("{}.{}", version / 10, version % 10);
    texts.push_back(edited(syntax_->text, {{syntax_->version, number}}));
  }
  return texts;
}

}  // namespace atomcheck::ptx
