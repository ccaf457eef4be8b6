#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "ptx/edits.h"
#include "ptx/module.h"
#include "ptx/syntax.h"

namespace atomcheck::ptx {
namespace {

// A `.loc` that says where it was inlined must name its function, by a label in .debug_str.
constexpr std::string_view function_name_label = "$atomcheck_inlined";

class Extract {
 public:
  void add(const Item& item) {
    std::vector<Edit> edits;
    if (item.function) {
      for (const Location& location : item.function->locations) {
        files_.insert(location.file);
        if (location.function_name.empty()) continue;
        edits.push_back({location.function_name, std::string(function_name_label)});
      }
    }
    names_functions_ |= !edits.empty();
    items_ += edited(item.text, edits) + "\n\n";
  }

  std::string text(const Syntax& syntax) const {
    std::string result = fmt::format("{}\n\n{}", syntax.header, items_);
    for (const auto& [number, file] : syntax.files) {
      if (files_.contains(number)) result += fmt::format("{}\n", file.directive);
    }
    if (names_functions_) {
      result += fmt::format(".section .debug_str {{\n{}:\n.b8 102, 0\n}}\n", function_name_label);
    }
    // A debug target, which turns the optimiser off, is refused without these sections.
    if (syntax.debug) result += ".section .debug_abbrev {\n}\n.section .debug_info {\n}\n";
    return result;
  }

 private:
  std::string items_;
  std::set<std::uint64_t> files_;
  bool names_functions_ = false;
};

}  // namespace

std::string Module::extract(const std::vector<std::string>& entries) const {
  for (const std::string& name : entries) syntax_->entry(name);
  const std::vector<const Item*> used = syntax_->items_used_by(entries);
  Extract result;
  for (const Item& item : syntax_->items) {
    if (item.applies_to_all || std::ranges::binary_search(used, &item)) result.add(item);
  }
  return result.text(*syntax_);
}

}  // namespace atomcheck::ptx
