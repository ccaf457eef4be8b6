// Runs a lowered kernel as a single thread, and wraps hand-written PTX in a module.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/evaluate.h"
#include "ptx/module.h"

namespace atomcheck::ptx {

// The entry `k` has registers of each type, and `out` is a variable for its result.
inline std::string module_text(const std::string& body, const std::string& before = "") {
  return ".version 8.8\n.target sm_90\n.address_size 64\n.global .align 16 .u64 out[2];\n" +
         before +
         "\n.visible .entry k(.param .u64 first, .param .u32 second) {\n"
         ".reg .pred p<4>; .reg .b16 h<4>; .reg .b32 r<4>; .reg .b64 d<4>;\n" +
         body + "\n}\n";
}

inline ir::Program lower_body(const std::string& body, const std::string& before = "") {
  return Module(module_text(body, before)).lower("k");
}

template <typename Action>
std::vector<Action> actions_of(const ir::Program& program) {
  std::vector<Action> found;
  for (const ir::Instruction& instruction : program.code) {
    if (const auto* action = std::get_if<Action>(&instruction.action)) found.push_back(*action);
  }
  return found;
}

// Lane 5 of the second warp of block 4,099. The clock counts its instructions.
class LoneThread {
 public:
  explicit LoneThread(ir::Program program)
      : program_(std::move(program)), registers_(program_.registers) {
    for (const ir::Variable& variable : program_.variables) {
      for (std::size_t at = 0; at < variable.initial.size(); ++at) {
        memory_[variable.address + at] = variable.initial[at];
      }
    }
  }

  // Gives "exit", "endless", or the reason of a Trap or an Unsupported.
  std::string run(std::uint64_t max_steps = 20'000) {
    for (; ending_.empty() && clock_ < max_steps; ++clock_) {
      std::visit([this](const auto& action) { execute(action); }, program_.code.at(next_++).action);
    }
    return ending_.empty() ? "endless" : ending_;
  }

  std::uint64_t address_of(std::string_view name) const {
    for (const ir::Variable& variable : program_.variables) {
      if (variable.name == name) return variable.address;
    }
    throw std::out_of_range("no such variable");
  }

  std::uint64_t load(std::uint64_t address, unsigned size) {
    std::uint64_t bits = 0;
    for (unsigned at = size; at-- > 0;) bits = bits << 8 | memory_[address + at];
    return bits;
  }

  void store(std::uint64_t address, unsigned size, std::uint64_t bits) {
    for (unsigned at = 0; at < size; ++at)
      memory_[address + at] = static_cast<std::uint8_t>(bits >> 8 * at);
  }

 private:
  std::uint64_t value(const ir::Operand& operand) const {
    return operand.source == ir::no_register ? operand.constant : registers_.at(operand.source);
  }

  void set(ir::Register result, std::uint64_t bits) {
    if (result != ir::no_register) registers_.at(result) = bits;
  }

  std::uint64_t generic(const ir::Address& address) const {
    const std::uint64_t sum = value(address.base) + address.displacement;
    if (address.space == ir::Space::shared) return ir::shared_window + sum;
    return address.space == ir::Space::local ? ir::local_window + sum : sum;
  }

  void execute(const ir::Compute& it) {
    set(it.result, ir::evaluate(it, value(it.a), value(it.b), value(it.c)));
  }
  void execute(const ir::Load& it) { set(it.result, load(generic(it.address), it.size)); }
  void execute(const ir::Store& it) { store(generic(it.address), it.size, value(it.value)); }
  void execute(const ir::ReadParameter& it) { set(it.result, 0x8899'aabb'ccdd'ee00 + it.index); }
  void execute(const ir::Barrier& it) { set(it.votes, value(it.vote)); }
  void execute(const ir::Exit& /*unused*/) { ending_ = "exit"; }
  void execute(const ir::Trap& it) { ending_ = it.reason; }
  void execute(const ir::Unsupported& it) { ending_ = it.reason; }
  void execute(const auto& /*unused*/) {}

  void execute(const ir::Atomic& it) {
    const std::uint64_t old = load(generic(it.address), ir::size_of(it));
    const std::uint64_t updated =
        ir::evaluate(it, ir::Space::global, old, value(it.value), value(it.expected));
    store(generic(it.address), ir::size_of(it), updated);
    set(it.result, old);
  }

  void execute(const ir::ReadSpecial& it) {
    const std::uint64_t values[] = {37, 64, 4099, 5000, clock_, clock_, 0};
    const bool is_size = it.which == ir::Special::block_size || it.which == ir::Special::grid_size;
    const bool is_unused_axis = it.axis == ir::Axis::y || it.axis == ir::Axis::z;
    set(it.result, is_unused_axis ? std::uint64_t{is_size} : values[static_cast<int>(it.which)]);
  }

  // Every lane is taken to hold its own number in a shuffle.
  void execute(const ir::WarpCollective& it) {
    if (it.op == ir::WarpOp::shuffle) return set(it.result, value(it.source_lane));
    if (it.op == ir::WarpOp::reduce) return set(it.result, value(it.value));
    set(it.result, it.op == ir::WarpOp::ballot && value(it.value) == 0 ? 0 : 1U << 5);
  }

  void execute(const ir::Branch& it) {
    if (it.predicate == ir::no_register || (registers_.at(it.predicate) != 0) == it.when)
      next_ = it.target;
  }

  ir::Program program_;
  std::vector<std::uint64_t> registers_;
  std::map<std::uint64_t, std::uint8_t> memory_;
  ir::Label next_ = 0;
  std::uint64_t clock_ = 0;
  std::string ending_;
};

}  // namespace atomcheck::ptx
