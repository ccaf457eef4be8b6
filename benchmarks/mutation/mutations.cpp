#include "mutations.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <set>

#include "support/text.h"

namespace atomcheck::mutation {
namespace {

// In an opcode that starts with `mnemonic`, `from` becomes `to`.
struct OpcodeRule {
  std::string_view family, mnemonic, from, to;
};

constexpr auto opcode_rules = std::to_array<OpcodeRule>({
    {"mask", "and", "and", "or"},
    {"mask", "or", "or", "and"},
    {"mask", "or", "or", "xor"},
    {"shift", "shl", "shl", "shr"},
    {"shift", "shr", "shr.u", "shl.b"},
    {"shift", "shr", ".u", ".s"},
    {"comparison", "setp", ".ne", ".eq"},
    {"comparison", "setp", ".ne.s", ".lt.s"},
    {"comparison", "setp", ".ne.s", ".gt.s"},
    {"comparison", "setp", ".ne.s", ".ne.f"},
    {"comparison", "", "min.", "max."},
    {"comparison", "", "max.", "min."},
    {"signedness", "", "min.s", "min.u"},
    {"signedness", "", "min.u", "min.s"},
    {"signedness", "", "max.s", "max.u"},
    {"signedness", "", "max.u", "max.s"},
    {"signedness", "cvt", ".s8", ".u8"},
    {"signedness", "cvt", ".s16", ".u16"},
    {"rounding", "", ".rn.", ".rz."},
    {"rounding", "", ".rn.", ".rm."},
    {"rounding", "", ".rn.", ".rp."},
    {"rounding", "add", ".f", ".rz.f"},
    {"rounding", "sub", ".f", ".rp.f"},
    {"rounding", "mul", ".f", ".rm.f"},
    {"arithmetic", "add", "add", "sub"},
    {"arithmetic", "sub", "sub", "add"},
    {"arithmetic", "mul", ".lo", ".hi"},
    {"arithmetic", "atom", ".add.u", ".or.b"},
    {"width", "atom", "64", "32"},
    {"width", "atom", "b32", "b16"},
    {"width", "atom", "32", "64"},
    {"width", "setp", "64", "32"},
    {"width", "setp", "32", "16"},
    {"width", "ld", "32", "64"},
    {"scope", "atom", "atom", "atom.cta"},
    {"scope", "", ".gpu", ".cta"},
    {"scope", "", ".sys", ".gpu"},
    {"scope", "membar", ".gl", ".cta"},
    {"order", "atom", ".acq_rel", ".acquire"},
    {"order", "atom", ".acq_rel", ".release"},
    {"order", "", ".acquire", ".relaxed"},
    {"order", "", ".release", ".relaxed"},
});

struct Statement {
  std::string guard;  // "@%p1 "
  std::string opcode;
  std::vector<std::string> operands;

  std::string text() const {
    return fmt::format("{}{} {};", guard, opcode, fmt::join(operands, ", "));
  }
};

std::string take_word(std::string_view& text) {
  const std::string word(text.substr(0, text.find_first_of(" \t")));
  text = trim(text.substr(word.size()));
  return word;
}

Statement parse_statement(std::string_view text) {
  text.remove_suffix(1);
  Statement statement;
  if (text.starts_with('@')) statement.guard = take_word(text) + ' ';
  statement.opcode = take_word(text);
  while (!text.empty()) {
    const std::size_t comma = std::min(text.find(','), text.size());
    statement.operands.emplace_back(trim(text.substr(0, comma)));
    text.remove_prefix(std::min(comma + 1, text.size()));
  }
  return statement;
}

class Mutator {
 public:
  Mutator(std::string_view line, std::size_t offset, std::vector<Mutation>& all)
      : line_(line), offset_(offset), original_(parse_statement(line)), all_(all) {}

  void run() {
    change_opcode();
    change_constants();
    swap_operands();
    skip();
  }

 private:
  void add(std::string_view family, const std::string& after) {
    if (after == original_.text() || !seen_.insert(after).second) return;
    all_.push_back({std::string(family), std::string(line_), after, offset_});
  }

  void change_opcode() {
    for (const OpcodeRule& rule : opcode_rules) {
      const std::size_t place = original_.opcode.find(rule.from);
      if (!original_.opcode.starts_with(rule.mnemonic) || place == std::string::npos) continue;
      const bool has_scope =
          contains(original_.opcode, ".gpu") || contains(original_.opcode, ".sys");
      if (has_scope && rule.to == "atom.cta") continue;
      Statement changed = original_;
      changed.opcode.replace(place, rule.from.size(), rule.to);
      add(rule.family, changed.text());
    }
  }

  void change_constants() {
    for (std::size_t index = 0; index < original_.operands.size(); ++index) {
      const std::string& operand = original_.operands[index];
      if (operand.find_first_not_of("-0123456789") != std::string::npos) continue;
      const long long number = std::stoll(operand);
      for (const long long other : {number - 1, number + 1, number / 2, 2 * number + 1}) {
        Statement changed = original_;
        changed.operands[index] = std::to_string(other);
        add(original_.opcode.starts_with("sh") ? "shift" : "mask", changed.text());
      }
    }
  }

  void swap_operands() {
    const auto starts = [&](std::string_view name) { return original_.opcode.starts_with(name); };
    if (!starts("sub") && !starts("div") && !starts("sh") && !contains(original_.opcode, ".cas")) {
      return;
    }
    Statement changed = original_;
    std::swap(changed.operands.back(), changed.operands.end()[-2]);
    add("operand order", changed.text());
  }

  // The move in a retry loop is what carries the fresh value round.
  void skip() {
    const std::vector<std::string>& operands = original_.operands;
    if (original_.opcode.starts_with("bra")) {
      if (!original_.guard.empty()) add("dropped retry", "");
    } else if (original_.opcode.starts_with("membar") || original_.opcode.starts_with("fence")) {
      add("fence", "");
    } else if (original_.opcode.starts_with("mov")) {
      if (operands.size() == 2 && operands[1].starts_with('%')) add("stale value", "");
    } else if (operands.size() == 3 && operands[1].starts_with('%') &&
               !original_.opcode.starts_with("setp")) {
      const std::string_view opcode = original_.opcode;
      add("skipped step", fmt::format("mov.b{} {}, {};", opcode.substr(opcode.size() - 2),
                                      operands[0], operands[1]));
    }
  }

  std::string_view line_;
  std::size_t offset_;
  Statement original_;
  std::vector<Mutation>& all_;
  std::set<std::string> seen_;
};

// Passing arguments is the probe's work, not the subject's.
bool is_mutable(std::string_view line) {
  const bool is_instruction =
      line.ends_with(';') && (line.starts_with('@') || std::islower(line.front()) != 0);
  return is_instruction && !contains(line, ".param") && !contains(line, "{");
}

}  // namespace

std::vector<Mutation> mutations_of(const std::string& ptx) {
  std::vector<Mutation> all;
  bool in_function = false;
  for (const std::string_view whole_line : lines_of(ptx)) {
    const std::string_view line = trim(whole_line);
    if (contains(line, ".func ")) in_function = true;
    if (contains(line, ".entry ")) in_function = false;
    if (in_function && is_mutable(line)) Mutator(line, line.data() - ptx.data(), all).run();
  }
  return all;
}

std::string mutated(std::string ptx, const Mutation& mutation) {
  return ptx.replace(mutation.offset, mutation.before.size(), mutation.after);
}

}  // namespace atomcheck::mutation
