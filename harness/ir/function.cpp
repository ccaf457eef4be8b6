#include "ir/function.h"

#include <algorithm>
#include <cstring>
#include <span>
#include <vector>

#include "ir/evaluate.h"

namespace atomcheck::ir {
namespace {

constexpr std::uint64_t most_function_steps = 1'000'000;
constexpr std::string_view touches_memory = "touches memory";

class FunctionCall {
 public:
  FunctionCall(const Program& program, Halves first, Halves second)
      : program_(program),
        parameters_{first[0], first[1], second[0], second[1], result_address},
        registers_(program.registers),
        local_(program.local_bytes) {}

  std::variant<Halves, Impurity> run() {
    for (std::uint64_t steps = 0; steps < most_function_steps; ++steps) {
      const Label at = next_++;
      const Action& action = program_.code[at].action;
      if (std::holds_alternative<Exit>(action)) return result_;
      if (std::holds_alternative<Trap>(action)) return Impurity{"traps", at};
      if (const auto* unknown = std::get_if<Unsupported>(&action)) {
        return Impurity{"cannot be evaluated: " + unknown->reason, at};
      }
      if (!std::visit([&](const auto& each) { return execute(each); }, action)) {
        return Impurity{std::string(touches_memory), at};
      }
    }
    return Impurity{"does not end", next_};
  }

 private:
  std::uint64_t value_of(const Operand& operand) const {
    return operand.source == no_register ? operand.constant : registers_[operand.source];
  }

  std::uint64_t generic(const Address& address) const {
    const std::uint64_t sum = value_of(address.base) + address.displacement;
    if (address.space == Space::local) return local_window + static_cast<std::uint32_t>(sum);
    return address.space == Space::shared ? shared_window : sum;
  }

  // Null unless the bytes are the call's own.
  std::uint8_t* own_bytes(std::uint64_t address, unsigned size) {
    if (address - local_window < local_.size() && address - local_window + size <= local_.size()) {
      return &local_[address - local_window];
    }
    if (address - result_address > sizeof result_ - size) return nullptr;
    return reinterpret_cast<std::uint8_t*>(result_.data()) + (address - result_address);
  }

  bool execute(const Compute& compute) {
    const std::uint64_t result =
        evaluate(compute, value_of(compute.a), value_of(compute.b), value_of(compute.c));
    if (compute.result != no_register) registers_[compute.result] = result;
    return true;
  }

  bool execute(const ReadParameter& read) {
    registers_[read.result] = parameters_.at(read.index);
    return true;
  }

  bool execute(const Branch& branch) {
    if (branch.predicate == no_register || (registers_[branch.predicate] & 1) == branch.when) {
      next_ = branch.target;
    }
    return true;
  }

  bool execute(const Load& load) {
    const std::uint64_t address = generic(load.address);
    std::uint64_t& value = registers_[load.result] = 0;
    if (const std::uint8_t* const bytes = own_bytes(address, load.size)) {
      std::memcpy(&value, bytes, load.size);
      return true;
    }
    for (const Variable& table : program_.variables) {
      const std::uint64_t offset = address - table.address;
      if (table.initial.empty() || offset >= table.size || offset + load.size > table.size)
        continue;
      const std::size_t first = std::min<std::size_t>(offset, table.initial.size());
      std::memcpy(&value, table.initial.data() + first,
                  std::min<std::size_t>(load.size, table.initial.size() - first));
      return reads_constant(program_, next_ - 1);
    }
    return false;
  }

  bool execute(const Store& store) {
    std::uint8_t* const bytes = own_bytes(generic(store.address), store.size);
    const std::uint64_t value = value_of(store.value);
    if (bytes != nullptr) std::memcpy(bytes, &value, store.size);
    return bytes != nullptr;
  }

  static bool execute(const auto& /*impure*/) { return false; }

  const Program& program_;
  std::array<std::uint64_t, 5> parameters_;
  std::vector<std::uint64_t> registers_;
  std::vector<std::uint8_t> local_;
  Halves result_{};
  Label next_ = 0;
};

}  // namespace

bool reads_constant(const Program& program, Label load) {
  const Instruction& instruction = program.code[load];
  return !std::get<Load>(instruction.action).coherent ||
         program.origins[instruction.origin].opcode.starts_with("ld.const");
}

std::optional<Impurity> find_impurity(const Program& program) {
  for (Label at = 0; at < program.code.size(); ++at) {
    const Action& action = program.code[at].action;
    const auto* load = std::get_if<Load>(&action);
    const bool reads_variable =
        load != nullptr && !reads_constant(program, at) &&
        (load->address.space == Space::global || load->address.space == Space::shared);
    if (reads_variable || std::holds_alternative<Atomic>(action) ||
        std::holds_alternative<Fence>(action)) {
      return Impurity{std::string(touches_memory), at};
    }
    if (std::holds_alternative<ReadSpecial>(action) || std::holds_alternative<Barrier>(action) ||
        std::holds_alternative<WarpCollective>(action) || std::holds_alternative<Yield>(action)) {
      return Impurity{"depends on which thread calls it, or when", at};
    }
  }
  return std::nullopt;
}

std::variant<Halves, Impurity> call_function(const Program& program, Halves first, Halves second) {
  return FunctionCall(program, first, second).run();
}

}  // namespace atomcheck::ir
