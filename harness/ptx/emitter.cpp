#include "ptx/emitter.h"

#include <algorithm>
#include <optional>

namespace atomcheck::ptx {
namespace {

Value value_of(const ir::Operand& operand) {
  return operand.source == ir::no_register ? Value(operand.constant) : Value::in(operand.source);
}

// The result, where it needs no instruction.
std::optional<Value> simplify(const ir::Compute& compute) {
  const Value a = value_of(compute.a);
  const Value b = value_of(compute.b);
  const Value c = value_of(compute.c);
  const bool constant = a.is_constant() && b.is_constant() && c.is_constant();
  if (constant && compute.accuracy == ir::Accuracy::exact) {
    return ir::evaluate(compute, a.constant, b.constant, c.constant);
  }
  switch (compute.primitive) {
    case Primitive::bit_and:
      if (a.is(0) || b.is(0)) return Value(0);
      break;
    case Primitive::bit_or:
      if (a.is(0)) return b;
      [[fallthrough]];
    case Primitive::shift_left:
    case Primitive::shift_right:
      if (b.is(0)) return a;
      break;
    default: break;
  }
  return std::nullopt;
}

template <typename Action>
bool reads(const Action& action, ir::Register source) {
  const auto among = [&](const auto&... operands) { return ((operands.source == source) || ...); };
  if constexpr (std::is_same_v<Action, ir::Compute>) return among(action.a, action.b, action.c);
  if constexpr (std::is_same_v<Action, ir::Load>) return among(action.address.base);
  if constexpr (std::is_same_v<Action, ir::Atomic>) {
    return among(action.address.base, action.value, action.expected);
  }
  return !std::is_same_v<Action, ir::Fence>;  // the safe answer for the rest
}

template <typename Action>
ir::Register* result_of(Action& action) {
  if constexpr (requires { action.result; }) return &action.result;
  return nullptr;
}

}  // namespace

void Emitter::begin(ir::Register first_temporary, std::uint32_t origin) {
  start_ = here();
  origin_ = origin;
  first_temporary_ = next_temporary_ = first_temporary;
}

void Emitter::commit() {
  for (const auto& [destination, source] : assignments_) {
    const auto uses =
        std::ranges::count(assignments_, source, &decltype(assignments_)::value_type::second);
    if (uses == 1 && redirect(source, destination)) continue;
    emit(ir::Compute{.result = destination, .a = Value::in(source)});
  }
  assignments_.clear();
}

// Makes the instruction that fills `temporary` write to `destination`, unless a later one minds.
bool Emitter::redirect(ir::Register temporary, ir::Register destination) {
  for (ir::Label at = here(); at-- > start_;) {
    ir::Action& action = program_.code[at].action;
    ir::Register* const result = std::visit([](auto& each) { return result_of(each); }, action);
    if (result != nullptr && *result == temporary) {
      *result = destination;
      return true;
    }
    const auto minds = [&](const auto& each) {
      return reads(each, temporary) || reads(each, destination);
    };
    if (std::visit(minds, action)) return false;
  }
  return false;
}

void Emitter::roll_back(ir::Label start) {
  program_.code.resize(start);
  assignments_.clear();
}

ir::Label Emitter::emit(ir::Action action) {
  program_.code.push_back({std::move(action), origin_});
  return here() - 1;
}

void Emitter::aim(ir::Label branch, ir::Label target) {
  std::get<ir::Branch>(program_.code[branch].action).target = target;
}

ir::Register Emitter::temporary() {
  program_.registers = std::max(program_.registers, next_temporary_ + 1);
  return next_temporary_++;
}

Value Emitter::compute(ir::Compute compute) {
  if (const std::optional<Value> known = simplify(compute)) return *known;
  return produce(compute);
}

Value Emitter::convert(Type from, Type to, Value value, ir::Rounding rounding) {
  return compute({.primitive = Primitive::convert,
                  .type = from,
                  .result_type = to,
                  .rounding = rounding,
                  .a = value});
}

void Emitter::assign(ir::Register destination, Type type, Value value) {
  if (value.is_constant() || value.source < first_temporary_) {
    value = produce(ir::Compute{.type = type, .a = value});
  }
  assignments_.emplace_back(destination, value.source);
}

}  // namespace atomcheck::ptx
