// Appends the IR of one PTX instruction at a time. It folds constants, hands out temporaries that
// the next instruction reuses, and writes results last, so that a result may overwrite an operand.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "ir/program.h"
#include "ptx/format.h"

namespace atomcheck::ptx {

struct Value : ir::Operand {
  Value(std::uint64_t bits = 0) : ir::Operand{ir::no_register, bits} {}

  static Value in(ir::Register holder) {
    Value value;
    value.source = holder;
    return value;
  }

  bool is_constant() const { return source == ir::no_register; }
  bool is(std::uint64_t bits) const { return is_constant() && constant == bits; }
};

class Emitter {
 public:
  explicit Emitter(ir::Program& program) : program_(program) {}

  // Starts an instruction, for which the registers from `first_temporary` on are free.
  void begin(ir::Register first_temporary, std::uint32_t origin);
  // Carries out the assignments.
  void commit();
  // Drops the assignments, and the code from `start` on.
  void roll_back(ir::Label start);

  std::uint32_t origin() const { return origin_; }
  ir::Label here() const { return static_cast<ir::Label>(program_.code.size()); }
  ir::Label emit(ir::Action action);
  void aim(ir::Label branch, ir::Label target);

  ir::Register temporary();
  Value compute(ir::Compute compute);
  Value convert(Type from, Type to, Value value,
                ir::Rounding rounding = ir::Rounding::nearest_even);

  // Emits an action that has a result.
  template <typename Action>
  Value produce(Action action) {
    action.result = temporary();
    emit(action);
    return Value::in(action.result);
  }

  void assign(ir::Register destination, Type type, Value value);

 private:
  bool redirect(ir::Register temporary, ir::Register destination);

  ir::Program& program_;
  ir::Label start_ = 0;
  std::uint32_t origin_ = 0;
  ir::Register first_temporary_ = 0;
  ir::Register next_temporary_ = 0;
  std::vector<std::pair<ir::Register, ir::Register>> assignments_;  // destination and temporary
};

// Arithmetic on one type.
struct Math {
  Value apply(Primitive primitive, Value a, Value b = {}, Value c = {}) const {
    return emitter.compute({primitive, type, type, rounding, accuracy, ir::no_register, a, b, c});
  }

  Value add(Value a, Value b) const { return apply(Primitive::add, a, b); }
  Value sub(Value a, Value b) const { return apply(Primitive::sub, a, b); }
  Value mul(Value a, Value b) const { return apply(Primitive::mul, a, b); }
  Value min(Value a, Value b) const { return apply(Primitive::min, a, b); }
  Value max(Value a, Value b) const { return apply(Primitive::max, a, b); }
  Value bit_and(Value a, Value b) const { return apply(Primitive::bit_and, a, b); }
  Value bit_or(Value a, Value b) const { return apply(Primitive::bit_or, a, b); }
  Value bit_xor(Value a, Value b) const { return apply(Primitive::bit_xor, a, b); }
  Value bit_not(Value a) const { return bit_xor(a, ir::mask_of(type)); }
  Value shift_left(Value a, Value count) const { return apply(Primitive::shift_left, a, count); }
  Value shift_right(Value a, Value count) const { return apply(Primitive::shift_right, a, count); }
  Value low_bits(Value count) const { return bit_not(shift_left(ir::mask_of(type), count)); }
  Value equal(Value a, Value b) const { return apply(Primitive::equal, a, b); }
  Value less(Value a, Value b) const { return apply(Primitive::less, a, b); }
  Value less_equal(Value a, Value b) const { return apply(Primitive::less_equal, a, b); }
  Value unordered(Value a, Value b) const { return apply(Primitive::unordered, a, b); }
  Value select(Value condition, Value a, Value b) const {
    return apply(Primitive::select, a, b, condition);
  }
  Value flush_if(bool flushes, Value a) const {
    return flushes ? apply(Primitive::flush_subnormal, a) : a;
  }

  Emitter& emitter;
  Type type;
  ir::Rounding rounding = ir::Rounding::nearest_even;
  ir::Accuracy accuracy = ir::Accuracy::exact;
};

}  // namespace atomcheck::ptx
