#include "ptx/frame.h"

#include <algorithm>

#include "ptx/data.h"
#include "ptx/lexer.h"

namespace atomcheck::ptx {
namespace {

constexpr std::uint64_t max_local_bytes = std::uint64_t{512} * 1024;  // as on the hardware

}  // namespace

Frame::Frame(const Function& callee, const Frame* calling_frame)
    : function(callee), caller(calling_frame) {
  if (caller != nullptr) {
    depth = caller->depth + 1;
    register_end = caller->register_end;
    local_end = caller->local_end;
  }
  place_registers();
  place_locals();
}

bool Frame::is_within(const Function& other) const {
  return &function == &other || (caller != nullptr && caller->is_within(other));
}

std::optional<std::uint32_t> Frame::kernel_parameter(const Declaration& declaration) const {
  const auto index = static_cast<std::uint32_t>(&declaration - function.declarations.data());
  if (!function.is_entry || index >= function.parameters) return std::nullopt;
  return index;
}

void Frame::add_register(Symbol symbol) {
  if (symbol.declaration->storage != Storage::reg) return;
  if (registers.try_emplace(symbol, register_end).second) {
    register_end += symbol.declaration->type == "b128" ? 2 : 1;
  }
}

void Frame::place_registers() {
  for (std::uint32_t index = 0; index < function.results + function.parameters; ++index) {
    add_register({&function.declarations[index]});
  }
  for (std::uint32_t index = 0; index < function.statements.size(); ++index) {
    for (Lexer lexer(function.statements[index].text); !lexer.at(TokenKind::end); lexer.take()) {
      if (!lexer.at(TokenKind::identifier)) continue;
      if (const auto symbol = function.find(lexer.peek().text, index)) add_register(*symbol);
    }
  }
}

// Sibling scopes share their bytes. The function's own parameters live in its caller's frame.
void Frame::place_locals() {
  std::vector<std::vector<const Declaration*>> by_scope(function.outer_scopes.size());
  for (std::size_t index = function.results + function.parameters;
       index < function.declarations.size(); ++index) {
    const Declaration& variable = function.declarations[index];
    const bool is_local = variable.storage == Storage::local || variable.storage == Storage::param;
    if (is_local && variable.range == 0) by_scope[variable.scope].push_back(&variable);
  }
  std::vector<std::uint64_t> scope_ends;
  for (std::size_t scope = 0; scope < by_scope.size(); ++scope) {
    std::uint64_t end = scope == 0 ? local_end : scope_ends[function.outer_scopes[scope]];
    for (const Declaration* variable : by_scope[scope]) {
      const std::uint64_t address = align_for(*variable, end);
      local_addresses[variable] = address;
      end = address + size_of(*variable);
      if (end > max_local_bytes) throw NotUnderstood("more than 512 KiB of local memory");
    }
    scope_ends.push_back(end);
  }
  local_end = std::ranges::max(scope_ends);
}

}  // namespace atomcheck::ptx
