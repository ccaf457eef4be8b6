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
  const char* copied = text.data();
  for (const Edit& edit : edits) {
    result.append(copied, edit.part.data()).append(edit.replacement);
    copied = edit.part.data() + edit.part.size();
  }
  return result.append(copied, text.data() + text.size());
}

}  // namespace atomcheck::ptx
