#include "codec/call_text.h"

#include <fmt/format.h>

#include <set>

#include "support/error.h"
#include "support/text.h"

namespace atomcheck::codec {

void validate_call(std::string_view call, Op op) {
  static const std::set<std::string> known{"ptr", "base", "index", "count", "value", "expected"};
  std::set<std::string> used;
  substitute(call, "{", [&](const std::string& name) {
    if (!known.contains(name)) {
      throw UserError(fmt::format(
          "unknown placeholder {{{0}}} in the call; use {{ptr}} {{base}} {{index}} {{count}} "
          "{{value}} {{expected}} {{type}} {{op}}, or write {{ {0} }} for C++ braces",
          name));
    }
    return *used.insert(name).first;
  });

  const auto require = [&](bool holds, std::string_view problem) {
    if (!holds) throw UserError(fmt::format("the call '{}' {}", call, problem));
  };
  require(used.contains("ptr") || (used.contains("base") && used.contains("index")),
          "names no cell; use {ptr}, or {base} and {index}");
  require(used.contains("value"), "takes no operand; use {value}");
  if (op == Op::cas) {
    require(used.contains("expected"), "lacks {expected}, which a cas needs");
  } else {
    require(!used.contains("expected"), "has {expected}, which only a cas has");
  }
}

std::string callee_of(std::string_view call) {
  std::string name;
  for (const char letter : call) {
    const bool opens = letter == '(' || letter == '<';
    if (opens && !name.empty() && !name.ends_with("_cast")) return name;
    if (is_identifier_letter(letter) || letter == ':') {
      name += letter;
    } else {
      name.clear();
    }
  }
  return "";
}

}  // namespace atomcheck::codec
