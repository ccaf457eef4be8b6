#include "judge/answer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "judge/numbered_values.h"
#include "model/names.h"

namespace atomcheck::judge {

Answer refuted(std::string message, std::vector<std::uint32_t> calls, std::optional<Bits> expected,
               std::optional<Bits> observed) {
  return {Legality::illegal,
          {.message = std::move(message),
           .expected = expected,
           .observed = observed,
           .calls = std::move(calls)}};
}

std::string describe(const Cell& cell, Bits value) {
  if (cell.numbered == nullptr) return describe(cell.format, value);
  return describe_cell(cell.numbered->semantics(), cell.numbered->value_of(value));
}

std::string action_text(const Cell& cell, const Operation& call) {
  const std::string operand =
      cell.numbered == nullptr
          ? describe(cell.format, call.operand)
          : describe_operand(cell.numbered->semantics(), cell.numbered->value_of(call.operand));
  if (call.op == Op::reference) return "call with " + operand;
  if (call.op != Op::cas) return fmt::format("{} {}", name_of(call.op), operand);
  return fmt::format("cas {} to {}", describe(cell, call.expected), operand);
}

std::string call_text(const Cell& cell, std::uint32_t index) {
  const Operation& call = cell.operations[index];
  return fmt::format("thread {}'s {}", call.thread, action_text(cell, call));
}

std::vector<std::uint32_t> first_calls(const Cell& cell) {
  std::vector<std::uint32_t> calls(std::min(cell.operations.size(), max_cited_calls));
  std::iota(calls.begin(), calls.end(), 0);
  return calls;
}

}  // namespace atomcheck::judge
