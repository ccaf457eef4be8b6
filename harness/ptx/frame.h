// One inlined call of a function: where its registers and its local variables are. A callee's frame
// lies past its caller's, as on a stack.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "ir/program.h"
#include "ptx/syntax.h"

namespace atomcheck::ptx {

// Holds the carry of add.cc and its kin, in every frame.
inline constexpr ir::Register carry_register = 0;

struct Frame {
  // Throws NotUnderstood.
  Frame(const Function& callee, const Frame* calling_frame);

  // Whether this frame, or one of its callers, is a call of `other`.
  bool is_within(const Function& other) const;
  // Which of a kernel's parameters this is, if any.
  std::optional<std::uint32_t> kernel_parameter(const Declaration& declaration) const;

  const Function& function;
  const Frame* caller;
  unsigned depth = 0;
  bool behind_pointer = false;               // it, or a caller, was called indirectly
  std::map<Symbol, ir::Register> registers;  // only those that are used
  std::map<const Declaration*, std::uint64_t> local_addresses;
  ir::Register register_end = carry_register + 1;
  std::uint64_t local_end = 0;
  std::vector<ir::SourceLine> call_sites;  // innermost first

 private:
  void add_register(Symbol symbol);
  void place_registers();
  void place_locals();
};

}  // namespace atomcheck::ptx
