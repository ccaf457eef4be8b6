// Writes the plan of escape.h into the text. Nothing adds a line, so line numbers stay valid.
#include <fmt/format.h>

#include "ptx/edits.h"
#include "ptx/escape.h"
#include "ptx/lexer.h"
#include "ptx/module.h"
#include "ptx/term.h"

namespace atomcheck::ptx {
namespace {

std::string deadline_variables() {
  return fmt::format(" .visible .global .align 8 .u64 {}; .visible .global .align 4 .u32 {}[{}];",
                     deadline_variable, expired_variable, expiry_slots);
}

std::string deadline_prologue() {
  return fmt::format(
      "{{ .reg .pred %atomcheck_late, %atomcheck_guard;"
      " .reg .b32 %atomcheck_word, %atomcheck_size, %atomcheck_index;"
      " .reg .b64 %atomcheck_start, %atomcheck_limit, %atomcheck_time, %atomcheck_slot;"
      " mov.pred %atomcheck_late, 0;"
      " mov.u32 %atomcheck_word, %ctaid.z;"
      " mov.u32 %atomcheck_size, %nctaid.y; mov.u32 %atomcheck_index, %ctaid.y;"
      " mad.lo.u32 %atomcheck_word, %atomcheck_word, %atomcheck_size, %atomcheck_index;"
      " mov.u32 %atomcheck_size, %nctaid.x; mov.u32 %atomcheck_index, %ctaid.x;"
      " mad.lo.u32 %atomcheck_word, %atomcheck_word, %atomcheck_size, %atomcheck_index;"
      " rem.u32 %atomcheck_word, %atomcheck_word, {};"
      " mov.u64 %atomcheck_slot, {};"
      " mad.wide.u32 %atomcheck_slot, %atomcheck_word, 4, %atomcheck_slot;"
      " ld.global.u64 %atomcheck_limit, [{}];"
      " mov.u64 %atomcheck_start, %globaltimer;",
      expiry_slots, expired_variable, deadline_variable);
}

// A thread stays late once it is, and reports only the first loop in which it was.
std::string check_the_time(std::size_t loop_number) {
  return fmt::format(
      "mov.u64 %atomcheck_time, %globaltimer;"
      " sub.u64 %atomcheck_time, %atomcheck_time, %atomcheck_start;"
      " setp.gt.and.u64 %atomcheck_guard, %atomcheck_time, %atomcheck_limit, !%atomcheck_late;"
      " or.pred %atomcheck_late, %atomcheck_late, %atomcheck_guard;"
      " @%atomcheck_guard atom.global.cas.b32 %atomcheck_word, [%atomcheck_slot], 0, {}; ",
      loop_number);
}

// Makes the guard's predicate `value` for a late thread.
std::string override_guard(std::string_view guard, bool value) {
  if (value) return fmt::format("or.pred %atomcheck_guard, %atomcheck_late, {}; ", guard);
  return fmt::format(
      "not.pred %atomcheck_guard, %atomcheck_late;"
      " and.pred %atomcheck_guard, %atomcheck_guard, {}; ",
      guard);
}

void steer(const Statement& statement, const Escape& escape, std::string before,
           std::vector<Edit>& edits) {
  const std::string_view index = escape.index ? parse_terms(statement.operands).front().text : "";
  if (escape.exits) before += "@%atomcheck_late exit; ";
  if (escape.runs) before += override_guard(statement.guard, *escape.runs == statement.guard_sense);
  if (escape.index) {
    before +=
        fmt::format("selp.u32 %atomcheck_word, {}, {}, %atomcheck_late; ", *escape.index, index);
  }
  edits.push_back({statement.text.substr(0, 0), std::move(before)});
  if (escape.runs) edits.push_back({statement.guard, "%atomcheck_guard"});
  // Lanes can be late at different times, so a steered branch is no longer uniform.
  for (Lexer lexer(statement.modifiers); !lexer.at(TokenKind::end); lexer.take()) {
    if (lexer.at(".uni") && (escape.runs || escape.index)) edits.push_back({lexer.peek().text, ""});
  }
  if (escape.index) edits.push_back({index, "%atomcheck_word"});
}

}  // namespace

Deadlined Module::with_deadline() const {
  Deadlined result;
  std::vector<Edit> edits{{syntax_->header.substr(syntax_->header.size()), deadline_variables()}};
  for (const Item& item : syntax_->items) {
    if (!item.function) continue;
    const Function& function = *item.function;
    const std::vector<Escape> escapes = plan_escapes(function);
    if (!escapes.empty()) edits.push_back({function.opening_brace, deadline_prologue()});
    for (const Escape& escape : escapes) {
      const Statement& statement = function.statements[escape.statement];
      if (escape.closes_loop) result.loops.push_back(syntax_->origin_of(function, statement));
      steer(statement, escape, escape.closes_loop ? check_the_time(result.loops.size()) : "",
            edits);
    }
  }
  result.text = edited(syntax_->text, edits);
  return result;
}

}  // namespace atomcheck::ptx
