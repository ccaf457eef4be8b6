#include "sim/code.h"

#include <algorithm>
#include <unordered_map>

#include "ir/evaluate.h"

namespace atomcheck::sim {
namespace {

Opcode opcode_of(const ir::Compute& compute) {
  using ir::Primitive;
  if (compute.accuracy != ir::Accuracy::exact) return Opcode::evaluate;
  if (compute.primitive == Primitive::move) return Opcode::move;
  if (compute.primitive == Primitive::select) return Opcode::select;
  if (ir::is_float(compute.type)) return Opcode::evaluate;
  const bool is_signed = ir::is_signed(compute.type);
  switch (compute.primitive) {
    case Primitive::bit_and: return Opcode::bit_and;
    case Primitive::bit_or: return Opcode::bit_or;
    case Primitive::bit_xor: return Opcode::bit_xor;
    case Primitive::shift_left: return Opcode::shift_left;
    case Primitive::shift_right: return is_signed ? Opcode::evaluate : Opcode::shift_right;
    case Primitive::add: return Opcode::add;
    case Primitive::sub: return Opcode::sub;
    case Primitive::mul: return Opcode::mul;
    case Primitive::equal: return Opcode::equal;
    case Primitive::less: return Opcode::less;
    case Primitive::less_equal: return Opcode::less_equal;
    case Primitive::convert:
      if (ir::is_float(compute.result_type)) return Opcode::evaluate;
      return is_signed ? Opcode::sign_extend : Opcode::move;
    default: return Opcode::evaluate;
  }
}

// Hands out slots in order of first use, so that those of one loop share cache lines.
class Decoder {
 public:
  explicit Decoder(Code& code) : code_(code), registers_(code.program.registers, discard_slot) {}

  Slot slot(ir::Register source) {
    if (source == ir::no_register) return discard_slot;
    if (registers_[source] == discard_slot) registers_[source] = code_.slots++;
    return registers_[source];
  }

  Slot slot(const ir::Operand& operand) {
    if (operand.source != ir::no_register) return slot(operand.source);
    const auto [entry, is_new] = constants_.try_emplace(operand.constant, code_.slots);
    if (is_new) code_.presets.push_back({code_.slots++, operand.constant});
    return entry->second;
  }

  Op operator()(const ir::Compute& compute) {
    Op op = with_operands(opcode_of(compute), compute.result, compute.a, compute.b, compute.c);
    op.mask = ir::mask_of(compute.type);
    op.immediate = ir::is_signed(compute.type) ? ir::sign_bit_of(compute.type) : 0;
    if (compute.primitive == ir::Primitive::convert) {
      const std::uint64_t result_mask = ir::mask_of(compute.result_type);
      op.mask = op.opcode == Opcode::sign_extend ? result_mask : op.mask & result_mask;
    }
    return op;
  }

  Op operator()(const ir::Load& load) {
    Op op = with_operands(Opcode::load, load.result, load.address.base);
    op.coherent = load.coherent;
    op.order = load.order;
    op.scope = load.scope;
    op.part = load.part;
    return with_address(op, load.address, load.size, load.alignment);
  }

  Op operator()(const ir::Store& store) {
    Op op = with_operands(Opcode::store, ir::no_register, store.address.base, store.value);
    op.order = store.order;
    op.scope = store.scope;
    op.part = store.part;
    return with_address(op, store.address, store.size, store.alignment);
  }

  Op operator()(const ir::Atomic& atomic) {
    Op op = with_operands(Opcode::atomic, atomic.result, atomic.address.base, atomic.value,
                          atomic.expected);
    op.order = atomic.order;
    op.scope = atomic.scope;
    op.part = atomic.part;
    op.reduction = atomic.reduction;
    return with_address(op, atomic.address, ir::size_of(atomic), atomic.alignment);
  }

  Op operator()(const ir::Fence& fence) {
    return {.opcode = Opcode::fence, .order = fence.order, .scope = fence.scope};
  }

  Op operator()(const ir::ReadSpecial& read) {
    return {.opcode = ir::is_clock(read.which) ? Opcode::clock : Opcode::move,
            .result = slot(read.result),
            .a = read.which > ir::Special::grid_size ? slot(ir::Operand{})
                                                     : launch_slot(read.which, read.axis),
            .mask = ir::mask_of(ir::Type::u64)};
  }

  Op operator()(const ir::ReadParameter& read) {
    return {.opcode = Opcode::move,
            .result = slot(read.result),
            .a = read.index == 0 ? arena_slot : slot(ir::Operand{.constant = garbage}),
            .mask = ir::mask_of(ir::Type::u64)};
  }

  Op operator()(const ir::WarpCollective& it) {
    const bool polls = it.op == ir::WarpOp::active_mask;
    Op op = with_operands(polls ? Opcode::active_mask : Opcode::collective, it.result, it.mask,
                          it.value, it.source_lane);
    op.mask = ir::mask_of(it.type);
    return op;
  }

  Op operator()(const ir::Barrier& barrier) {
    return with_operands(Opcode::barrier, barrier.votes, barrier.id, barrier.threads, barrier.vote);
  }

  Op operator()(const ir::Branch& branch) {
    const bool conditional = branch.predicate != ir::no_register;
    const auto label = static_cast<ir::Label>(code_.ops.size());
    return {.opcode = Opcode::branch,
            .when = branch.when || !conditional,
            .order_matters = conditional && order_of_sides_matters(code_.program, label),
            .a = slot(ir::Operand{branch.predicate, 1}),
            .immediate = branch.target};
  }

  Op operator()(const ir::BeginCall& /*action*/) { return {Opcode::begin_call}; }
  Op operator()(const ir::EndCall& /*action*/) { return {Opcode::end_call}; }
  Op operator()(const ir::Yield& /*action*/) { return {Opcode::yield}; }
  Op operator()(const ir::Exit& /*action*/) { return {Opcode::exit}; }
  Op operator()(const ir::Trap& /*action*/) { return {Opcode::trap}; }
  Op operator()(const ir::Unsupported& /*action*/) { return {Opcode::unsupported}; }

 private:
  Op with_operands(Opcode opcode, ir::Register result, const ir::Operand& a,
                   const ir::Operand& b = {}, const ir::Operand& c = {}) {
    return {.opcode = opcode, .result = slot(result), .a = slot(a), .b = slot(b), .c = slot(c)};
  }

  static Op with_address(Op op, const ir::Address& address, unsigned size, unsigned alignment) {
    op.space = address.space;
    op.global_only = address.global_only;
    op.size = static_cast<std::uint8_t>(size);
    op.alignment = static_cast<std::uint8_t>(std::max(size, alignment));
    op.mask = ~std::uint64_t{0} >> (64 - 8 * size);
    op.immediate = static_cast<std::uint64_t>(address.displacement);
    return op;
  }

  Code& code_;
  std::vector<Slot> registers_;
  std::unordered_map<std::uint64_t, Slot> constants_;
};

}  // namespace

Code::Code(const ir::Program& source) : program(source), slice(slice_of(source)) {
  Decoder decoder(*this);
  const std::vector<bool> open = open_results(program);
  for (ir::Label label = 0; label < program.code.size(); ++label) {
    ops.push_back(std::visit(decoder, program.code[label].action));
    ops.back().open_result = open[label];
  }
  for (const ir::Register unset : read_before_written(program)) {
    presets.push_back({decoder.slot(unset), garbage});
  }
  for (std::vector<Slot>& live : slice.registers) {
    for (Slot& entry : live) entry = decoder.slot(entry);
  }
  // An odd stride spreads the threads' copies of one register over the cache's sets.
  slots |= 1;
}

}  // namespace atomcheck::sim
