#include "scan/reach.h"

#include <algorithm>
#include <set>

#include "scan/naming.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

bool is_built_in_name(std::string_view word) {
  static const std::set<std::string_view> built_ins{
      "atomicAdd", "atomicSub", "atomicExch", "atomicMin", "atomicMax", "atomicInc",
      "atomicDec", "atomicCAS", "atomicAnd",  "atomicOr",  "atomicXor"};
  for (const std::string_view scope : {"_block", "_system"}) {
    if (word.ends_with(scope)) word.remove_suffix(scope.size());
  }
  return built_ins.contains(word) || word.starts_with("__nv_atomic_") || word == "atomic_ref" ||
         (word.starts_with("__") && word.size() < 24 && contains(word, "Atomic"));
}

bool has_atomic_assembly(std::string_view code) {
  if (!contains(code, "\"")) return false;
  for (const std::string_view mnemonic : {"atom", "red"}) {
    for (std::size_t at = code.find(mnemonic, 1); at != std::string_view::npos;
         at = code.find(mnemonic, at + 1)) {
      const std::string_view rest = code.substr(at + mnemonic.size());
      const bool follows_escape = at > 1 && code[at - 2] == '\\';
      const bool starts_word = follows_escape || !is_identifier_letter(code[at - 1]);
      const bool in_string = std::ranges::count(code.substr(0, at), '"') % 2 == 1;
      const bool has_modifier = rest.size() > 1 && rest[0] == '.' && rest[1] != ' ';
      if (starts_word && in_string && (has_modifier || rest.starts_with('"'))) return true;
    }
  }
  return false;
}

// With the same lines. A comment's marks inside a string only cost a line its rest.
std::string without_comments(std::string_view source) {
  std::string code;
  while (!source.empty()) {
    const bool to_line_end = source.starts_with("//");
    if (!to_line_end && !source.starts_with("/*")) {
      code += source.front();
      source.remove_prefix(1);
      continue;
    }
    const std::size_t end = std::min(source.find(to_line_end ? "\n" : "*/", 2), source.size());
    code.append(std::ranges::count(source.substr(0, end), '\n'), '\n');
    source.remove_prefix(end);
  }
  return code;
}

}  // namespace

bool has_built_in_atomic(std::string_view code) {
  const std::vector<std::string_view> words = words_in(code);
  if (std::ranges::any_of(words, is_built_in_name) || contains(code, "cuda::atomic")) return true;
  return std::ranges::any_of(lines_of(code), has_atomic_assembly) && contains(code, "asm");
}

std::uint32_t first_line_with_atomic(std::string_view source) {
  const std::string code = without_comments(source);
  std::uint32_t number = 0;
  for (const std::string_view line : lines_of(code)) {
    ++number;
    if (trim(line).starts_with("#include")) continue;
    if (has_built_in_atomic(line) || (has_atomic_assembly(line) && contains(code, "asm"))) {
      return number;
    }
  }
  return 0;
}

bool may_hold_atomics(std::string_view source) {
  if (!contains(source, "tomic") && !contains(source, "TOMIC") && !contains(source, "asm")) {
    return false;
  }
  const std::string code = without_comments(source);
  if (has_built_in_atomic(code)) return true;
  const bool is_for_gpu = contains(code, "__device__") || contains(code, "__global__") ||
                          contains(code, "DEVICE") || contains(code, "CUDA");
  return is_for_gpu && std::ranges::any_of(words_in(code), [&](std::string_view word) {
           const char after = code[word.data() + word.size() - code.data()];
           const bool is_hosts = word == "atomic" || word.starts_with("__atomic_");
           return (after == '(' || after == '<') && !is_hosts && says_atomic(word);
         });
}

std::vector<Function> those_reaching_atomics(std::vector<Function> functions) {
  // These members are called on an atomic object whose type is named elsewhere.
  std::set<std::string> names{"fetch_add", "fetch_sub",
                              "fetch_min", "fetch_max",
                              "fetch_and", "fetch_or",
                              "fetch_xor", "compare_exchange_weak",
                              "exchange",  "compare_exchange_strong"};
  // Unless the tree has a function of that name, such a call is the caller's own atomic.
  std::set<std::string> members = names;
  for (const Function& function : functions) members.erase(function.name);
  for (Function& function : functions) {
    function.holds_atomic |= std::ranges::any_of(members, [&](const std::string& name) {
      return name != "exchange" && function.mentions.contains(name);
    });
  }
  std::vector<bool> reaches(functions.size());
  for (bool grew = true; grew;) {
    grew = false;
    for (std::size_t at = 0; at < functions.size(); ++at) {
      if (reaches[at]) continue;
      const Function& function = functions[at];
      const auto is_mentioned = [&](const auto& name) { return function.mentions.contains(name); };
      // One that is named atomic may get its atomic as a template argument.
      const bool is_named_so = says_atomic(qualified_name(function)) && !function.mentions.empty();
      reaches[at] =
          function.holds_atomic || is_named_so || std::ranges::any_of(names, is_mentioned);
      if (!reaches[at]) continue;
      grew = true;
      const bool is_operator = function.name.starts_with("operator");
      names.insert(is_operator && !function.class_name.empty() ? function.class_name
                                                               : function.name);
    }
  }
  std::vector<Function> reaching;
  for (std::size_t at = 0; at < functions.size(); ++at) {
    if (reaches[at]) reaching.push_back(std::move(functions[at]));
  }
  return reaching;
}

}  // namespace atomcheck::scan
