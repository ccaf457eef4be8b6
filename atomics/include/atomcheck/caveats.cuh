// Two adds that trade a corner of exactness for a native instruction. Each name says which corner.
#pragma once

#include "detail/fetch.cuh"

namespace atomcheck {

// The hardware's f32 add: in global memory, subnormal inputs and results count as zero.
template <class T, class... Options>
__device__ T fetch_add_flushing_subnormals(T* cell, detail::Operand<T> value, Options... options) {
  using namespace detail;
  constexpr bool is_f32 = is_same<FormatOf<T>, F32>;
  static_assert(is_f32, "atomcheck: fetch_add_flushing_subnormals needs a float cell");
  if constexpr (is_f32) {
    const auto ordering = ordering_of(options...);
    return bit_cast<T>(fenced(ordering, [&] {
      return atomic<Op::add, float>(ordering.scope, as_bits(cell), to_bits(value));
    }));
  } else {
    __builtin_unreachable();
  }
}

// A 16-bit add as a native add on the cell's whole word, with -0 for the other half. That keeps
// every number there, zeros of both signs too, but may turn a NaN into another NaN. The other half
// must hold the same format or padding, on every target. bf16 below sm_90 is plain fetch_add.
template <class T, class... Options>
__device__ T fetch_add_canonicalising_neighbour(T* cell, detail::Operand<T> value,
                                                Options... options) {
  using namespace detail;
  using Format = FormatOf<T>;
  constexpr bool is_half = is_one_of<Format, F16, BF16>;
  static_assert(is_half, "atomcheck: fetch_add_canonicalising_neighbour needs an f16 or bf16 cell");
  if constexpr (!is_half) {
    __builtin_unreachable();
  } else if constexpr (has_vector_add<Pair<Format>>) {
    auto ordering = ordering_of(options...);
    const Slot<Bits16, decltype(ordering), unsigned> slot(as_bits(cell), ordering);
    const Operation<Op::add, Pair<Format>> add{
        slot.replace(join(Format::sign, Format::sign), to_bits(value))};
    return bit_cast<T>(slot.extract(perform_fenced<Level::thread>(slot.address(), add, ordering)));
  } else {
    return fetch<Level::thread, Op::add>(cell, value, options...);
  }
}

}  // namespace atomcheck
