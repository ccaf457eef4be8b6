// The concrete meaning of the primitives, bit for bit as the hardware has it.
#pragma once

#include <cstdint>

#include "ir/program.h"

namespace atomcheck::ir {

constexpr unsigned width_of(Type type) {
  switch (type) {
    case Type::pred: return 1;
    case Type::u8:
    case Type::s8: return 8;
    case Type::u16:
    case Type::s16:
    case Type::f16:
    case Type::bf16: return 16;
    case Type::u32:
    case Type::s32:
    case Type::f32: return 32;
    case Type::u64:
    case Type::s64:
    case Type::f64: return 64;
  }
  return 64;
}

constexpr std::uint64_t mask_of(Type type) {
  return ~std::uint64_t{0} >> (64 - width_of(type));
}
constexpr std::uint64_t sign_bit_of(Type type) {
  return std::uint64_t{1} << (width_of(type) - 1);
}

constexpr bool is_float(Type type) {
  return type >= Type::f16;
}
constexpr bool is_signed(Type type) {
  return type >= Type::s8 && type <= Type::s64;
}
constexpr unsigned size_of(const Atomic& atomic) {
  return atomic.lanes * width_of(atomic.type) / 8;
}

// The result of `compute` on operands with these values.
std::uint64_t evaluate(const Compute& compute, std::uint64_t a, std::uint64_t b, std::uint64_t c);

// What `atomic` stores in a cell of `space` (never generic) that holds `old`.
std::uint64_t evaluate(const Atomic& atomic, Space space, std::uint64_t old, std::uint64_t value,
                       std::uint64_t expected);

}  // namespace atomcheck::ir
