// Rewrites text by replacing parts of it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace atomcheck::ptx {

struct Edit {
  std::string_view part;  // a view into the text; an empty one inserts
  std::string replacement;
};

// The edits come in the text's order, and do not overlap.
inline std::string edited(std::string_view text, const std::vector<Edit>& edits) {
  std::string result;
  std::size_t copied = 0;
  for (const Edit& edit : edits) {
    const auto start = static_cast<std::size_t>(edit.part.data() - text.data());
    result.append(text.substr(copied, start - copied)).append(edit.replacement);
    copied = start + edit.part.size();
  }
  return result.append(text.substr(copied));
}

}  // namespace atomcheck::ptx
