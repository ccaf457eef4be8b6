// Two adds that trade a corner of exactness for a native instruction. Each name says which corner.
#pragma once

#include "detail/fetch.cuh"

namespace atomcheck {

// The hardware's f32 add: in global memory, subnormal inputs and results count as zero.
template <class T>
__device__ T fetch_add_flushing_subnormals(T* cell, detail::Operand<T> value) {
  using namespace detail;
  constexpr bool is_f32 = std::is_same_v<FormatOf<T>, F32>;
  static_assert(is_f32, "atomcheck: fetch_add_flushing_subnormals needs a float cell");
  if constexpr (is_f32)
    return from_bits<T>(native_add<F32>(as_bits(cell), to_bits(value)));
  else
    __builtin_unreachable();
}

// A 16-bit add as a native add on the cell's whole word, with -0 for the other half. That keeps
// every number there, zeros of both signs too, but may turn a NaN into another NaN. The other half
// must hold the same format or padding, on every target. bf16 below sm_90 is plain fetch_add.
template <class T>
__device__ T fetch_add_canonicalising_neighbour(T* cell, detail::Operand<T> value) {
  using namespace detail;
  using Format = FormatOf<T>;
  constexpr bool is_half = std::is_same_v<Format, F16> || std::is_same_v<Format, BF16>;
  static_assert(is_half, "atomcheck: fetch_add_canonicalising_neighbour needs an f16 or bf16 cell");
  if constexpr (!is_half) {
    __builtin_unreachable();
  } else if constexpr (has_native_add<Pair<Format>>) {
    constexpr unsigned negative_zeros = Pair<Format>::sign;
    const Slot<std::uint16_t, unsigned> slot(as_bits(cell));
    const unsigned operands = slot.replace(negative_zeros, to_bits(value));
    return from_bits<T>(slot.extract(native_add<Pair<Format>>(slot.address(), operands)));
  } else {
    return fetch<Level::thread, Op::add>(cell, value);
  }
}

}  // namespace atomcheck
