#include "ptx/calls.h"

#include <set>

#include "ptx/lexer.h"

namespace atomcheck::ptx {

std::vector<const Function*> functions_pointed_to(const Syntax& syntax,
                                                  const std::vector<const Item*>& items) {
  std::set<const Function*> found;
  const auto scan = [&](std::string_view text) {
    for (Lexer lexer(text); !lexer.at(TokenKind::end); lexer.take()) {
      const Function* const function = syntax.find_definition(lexer.peek().text);
      if (function != nullptr && !function->is_entry) found.insert(function);
    }
  };
  for (const Item* item : items) {
    for (const Declaration& variable : item->variables) scan(variable.contents);
    if (!item->function) continue;
    for (const Statement& statement : item->function->statements) {
      if (statement.mnemonic == "mov") scan(statement.operands);
    }
  }
  return {found.begin(), found.end()};
}

bool fits(const Call& call, const Function& callee) {
  return call.results.size() == callee.results && call.arguments.size() == callee.parameters;
}

ir::Trap failed_assertion(Step& step, const Call& call) {
  ir::Trap trap{.reason = "an assertion failed", .is_assertion = true};
  if (call.arguments.empty()) return trap;
  const std::optional<Place> place = step.place_of(call.arguments[0].name);
  if (place && place->space == ir::Space::local) trap.condition = place->address;
  return trap;
}

std::vector<ir::Compute> bind_arguments(Step& step, const Call& call, Frame& callee) {
  step.require(fits(call, callee.function));
  const std::size_t results = call.results.size();
  std::vector<ir::Compute> returns;
  for (std::size_t index = 0; index < results + call.arguments.size(); ++index) {
    const Term& actual = index < results ? call.results[index] : call.arguments[index - results];
    const Declaration& formal = callee.function.declarations[index];
    if (formal.storage != Storage::reg) {
      const std::optional<Place> place = step.place_of(actual.name);
      if (!place || place->space != ir::Space::local) reject(actual);
      callee.local_addresses[&formal] = place->address;
      continue;
    }
    const ir::Register inner = callee.registers.at({&formal});
    if (index < results) {
      returns.push_back({.result = step.register_of(actual), .a = Value::in(inner)});
    } else if (actual.kind == TermKind::name) {
      step.emitter.emit(ir::Compute{.result = inner, .a = Value::in(step.register_of(actual))});
    } else {
      const Value literal = literal_bits(actual, format_of(formal));
      step.emitter.emit(ir::Compute{.result = inner, .a = literal});
    }
  }
  return returns;
}

}  // namespace atomcheck::ptx
