#include "judge/answer.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <utility>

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

std::string action_text(Format format, const Operation& call) {
  const std::string operand = describe(format, call.operand);
  if (call.op != Op::cas) return fmt::format("{} {}", name_of(call.op), operand);
  return fmt::format("cas {} to {}", describe(format, call.expected), operand);
}

std::string call_text(const Cell& cell, std::uint32_t index) {
  const Operation& call = cell.operations[index];
  return fmt::format("thread {}'s {}", call.thread, action_text(cell.format, call));
}

std::vector<std::uint32_t> first_calls(const Cell& cell) {
  std::vector<std::uint32_t> calls(std::min(cell.operations.size(), max_cited_calls));
  std::iota(calls.begin(), calls.end(), 0);
  return calls;
}

}  // namespace atomcheck::judge
