#include "ptx/control.h"

namespace atomcheck::ptx {

std::vector<std::uint32_t> branch_targets(const Function& function, std::uint32_t statement) {
  const auto resolve = [&](const Term& term, Storage storage) -> const Declaration& {
    const std::optional<Symbol> symbol = function.find(term.name, statement);
    if (!symbol || symbol->declaration->storage != storage || term.value != 0) reject(term);
    return *symbol->declaration;
  };
  const bool indexed = function.statements[statement].mnemonic == "brx";
  std::vector<Term> labels = parse_terms(function.statements[statement].operands);
  if (labels.size() != (indexed ? 2 : 1)) throw NotUnderstood("this form of branch");
  if (indexed) labels = parse_terms(resolve(labels[1], Storage::targets).contents);

  std::vector<std::uint32_t> targets;
  targets.reserve(labels.size());
  for (const Term& label : labels) targets.push_back(resolve(label, Storage::label).position);
  return targets;
}

Call parse_call(const Statement& statement) {
  const std::vector<Term> terms = parse_terms(statement.operands, true);
  Call call;
  const auto next_is = [&](TermKind kind) {
    return call.operands < terms.size() && terms[call.operands].kind == kind;
  };
  if (next_is(TermKind::list)) call.results = terms[call.operands++].items;
  if (!next_is(TermKind::name)) throw NotUnderstood("this form of call");
  call.callee = terms[call.operands++].name;
  if (next_is(TermKind::list)) call.arguments = terms[call.operands++].items;
  return call;
}

}  // namespace atomcheck::ptx
