// A program decoded for speed. Every operand, constants too, is a slot of the thread's register
// file, and the common integer primitives have opcodes of their own.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/program.h"
#include "sim/flow.h"

namespace atomcheck::sim {

using Slot = std::uint32_t;

inline constexpr Slot discard_slot = 0;
inline constexpr Slot arena_slot = 1;  // the kernel's one parameter

// The thread's place in the launch takes a slot for each register and axis.
constexpr Slot launch_slot(ir::Special which, ir::Axis axis) {
  return 2 + 4 * static_cast<Slot>(which) + static_cast<Slot>(axis);
}
inline constexpr Slot reserved_slots = launch_slot(ir::Special::grid_size, ir::Axis::whole) + 1;

// What registers and memory hold before their first write.
inline constexpr std::uint8_t garbage_byte = 0xcd;
inline constexpr std::uint64_t garbage = garbage_byte * std::uint64_t{0x0101'0101'0101'0101};

enum class Opcode : std::uint8_t {
  move,
  select,
  bit_and,
  bit_or,
  bit_xor,
  shift_left,
  shift_right,  // unsigned
  add,
  sub,
  mul,
  equal,
  less,
  less_equal,
  sign_extend,
  evaluate,  // any other ir::Compute
  branch,    // on a
  load,      // from a
  store,     // b at a
  atomic,    // with b at a, expecting c
  fence,
  clock,
  active_mask,
  collective,  // of mask a, with value b and source lane c
  barrier,     // number a, for b threads, with vote c
  begin_call,
  end_call,
  yield,
  exit,
  trap,
  unsupported,
};

struct Op {
  Opcode opcode = Opcode::exit;
  ir::Space space = ir::Space::generic;
  std::uint8_t size = 0;
  std::uint8_t alignment = 0;
  ir::Order order = ir::Order::weak;
  ir::Scope scope = ir::Scope::device;
  ir::Part part = ir::Part::whole;
  bool open_result = false;
  bool global_only = false;
  bool coherent = true;        // of a load
  bool reduction = false;      // of an atomic
  bool when = true;            // of a branch
  bool order_matters = false;  // of a branch's sides
  Slot result = discard_slot;
  Slot a = discard_slot;
  Slot b = discard_slot;
  Slot c = discard_slot;
  std::uint64_t mask = 0;  // of the operands' bits; for sign_extend, of the result's
  // The operands' sign bit if they are signed, an address's displacement, or a branch's target.
  std::uint64_t immediate = 0;
};

struct Preset {
  Slot slot;
  std::uint64_t value;
};

struct Code {
  explicit Code(const ir::Program& source);

  template <typename Action>
  const Action& action(ir::Label label) const {
    return std::get<Action>(program.code[label].action);
  }

  const ir::Origin& origin(ir::Label label) const {
    return program.origins.at(program.code[label].origin);
  }

  const ir::Program& program;
  std::vector<Op> ops;  // one for each instruction
  Slot slots = reserved_slots;
  std::vector<Preset> presets;  // the only slots that a thread may read before it writes them

  Slice slice;  // with slots in place of its registers
};

}  // namespace atomcheck::sim
