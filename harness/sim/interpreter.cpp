#include "sim/interpreter.h"

#include "ir/evaluate.h"

namespace atomcheck::sim {
namespace {

using Word = std::uint64_t;

bool takes(const Op& branch, const Word* registers) {
  return ((registers[branch.a] & 1) != 0) == branch.when;
}

struct OneLane {
  Word* registers;
  LaneMask mask;

  template <typename Function>
  void apply(const Op& op, Function function) const {
    registers[op.result] = function(registers[op.a], registers[op.b], registers[op.c]);
  }

  LaneMask taking(const Op& branch) const { return takes(branch, registers) ? mask : 0; }

  std::uint8_t truth_of(Slot slot) const { return 1U << (registers[slot] & 1); }
};

template <typename Register>
struct ManyLanes {
  Register* first;
  std::size_t stride;
  LaneMask mask;

  template <typename Function>
  void apply(const Op& op, Function function) const {
    for (const unsigned lane : EachLane{mask})
      OneLane{first + lane * stride, 0}.apply(op, function);
  }

  LaneMask taking(const Op& branch) const {
    LaneMask taken = 0;
    for (const unsigned lane : EachLane{mask}) {
      taken |= LaneMask{takes(branch, first + lane * stride)} << lane;
    }
    return taken;
  }

  std::uint8_t truth_of(Slot slot) const {
    std::uint8_t seen = 0;
    for (const unsigned lane : EachLane{mask}) seen |= 1U << (first[lane * stride + slot] & 1);
    return seen;
  }
};

// Flipping the sign bit puts signed numbers in unsigned order.
Word rank(const Op& op, Word value) {
  return (value & op.mask) ^ op.immediate;
}

Word sign_extend(const Op& op, Word value) {
  const Word sign = op.immediate;
  return (((value & (2 * sign - 1)) ^ sign) - sign) & op.mask;
}

Word shift_left(const Op& op, Word value, Word count) {
  return static_cast<std::uint32_t>(count) < 64 ? (value << (count & 63)) & op.mask : 0;
}

Word shift_right(const Op& op, Word value, Word count) {
  return static_cast<std::uint32_t>(count) < 64 ? (value & op.mask) >> (count & 63) : 0;
}

template <typename Lanes>
Stretch interpret_lanes(const Code& code, Path& path, const Lanes lanes, std::int64_t fuel,
                        std::span<std::uint8_t> outcomes) {
  const Op* const ops = code.ops.data();
  const ir::Label rejoin = path.rejoin;
  ir::Label pc = path.pc;
  Stretch stretch;
  const auto stop = [&] {
    path.pc = pc;
    return stretch;
  };

  for (; pc != rejoin; ++stretch.instructions) {
    const Op& op = ops[pc];
    const auto masked = [&](auto function) {
      lanes.apply(op, [&](Word a, Word b, Word) { return function(a, b) & op.mask; });
    };
    const auto compared = [&](auto function) {
      lanes.apply(op, [&](Word a, Word b, Word) { return function(rank(op, a), rank(op, b)); });
      if (!outcomes.empty()) outcomes[pc] |= lanes.truth_of(op.result);
    };
    switch (op.opcode) {
      case Opcode::move: masked([](Word a, Word) { return a; }); break;
      case Opcode::bit_and: masked([](Word a, Word b) { return a & b; }); break;
      case Opcode::bit_or: masked([](Word a, Word b) { return a | b; }); break;
      case Opcode::bit_xor: masked([](Word a, Word b) { return a ^ b; }); break;
      case Opcode::add: masked([](Word a, Word b) { return a + b; }); break;
      case Opcode::sub: masked([](Word a, Word b) { return a - b; }); break;
      case Opcode::mul: masked([](Word a, Word b) { return a * b; }); break;
      case Opcode::shift_left: masked([&](Word a, Word b) { return shift_left(op, a, b); }); break;
      case Opcode::shift_right:
        masked([&](Word a, Word b) { return shift_right(op, a, b); });
        break;
      case Opcode::sign_extend: masked([&](Word a, Word) { return sign_extend(op, a); }); break;
      case Opcode::equal: compared([](Word a, Word b) { return a == b; }); break;
      case Opcode::less: compared([](Word a, Word b) { return a < b; }); break;
      case Opcode::less_equal: compared([](Word a, Word b) { return a <= b; }); break;
      case Opcode::select:
        if (!outcomes.empty()) outcomes[pc] |= lanes.truth_of(op.c);
        lanes.apply(op, [&](Word a, Word b, Word c) { return ((c & 1) != 0 ? a : b) & op.mask; });
        break;
      case Opcode::evaluate: {
        const auto& compute = code.action<ir::Compute>(pc);
        stretch.approximated |= op.open_result;
        lanes.apply(op, [&](Word a, Word b, Word c) { return ir::evaluate(compute, a, b, c); });
        break;
      }
      case Opcode::branch: {
        const LaneMask taken = lanes.taking(op);
        if (!outcomes.empty()) outcomes[pc] |= (taken != lanes.mask ? 1 : 0) | (taken != 0 ? 2 : 0);
        if (taken == 0) break;
        if (taken != lanes.mask) return stop();
        const bool backward = op.immediate <= pc;
        stretch.out_of_fuel = backward && stretch.instructions > fuel;
        if (stretch.out_of_fuel) return stop();
        stretch.looped |= backward;
        pc = static_cast<ir::Label>(op.immediate);
        continue;
      }
      default: return stop();
    }
    ++pc;
  }
  return stop();
}

}  // namespace

Stretch interpret(const Code& code, Path& path, std::uint64_t* registers, std::int64_t fuel,
                  std::span<std::uint8_t> outcomes) {
  if (!is_one_lane(path.lanes)) {
    return interpret_lanes(code, path, ManyLanes<Word>{registers, code.slots, path.lanes}, fuel,
                           outcomes);
  }
  Word* const own = registers + std::size_t{first_lane(path.lanes)} * code.slots;
  return interpret_lanes(code, path, OneLane{own, path.lanes}, fuel, outcomes);
}

LaneMask lanes_taking_branch(const Code& code, const Path& path, const std::uint64_t* registers) {
  return ManyLanes<const Word>{registers, code.slots, path.lanes}.taking(code.ops[path.pc]);
}

}  // namespace atomcheck::sim
