// Joins the typed interface to the loops on raw bits, for the thread and warp levels alike.
#pragma once

#include "native.cuh"
#include "update_loop.cuh"
#include "warp_loop.cuh"

namespace atomcheck::detail {

enum class Level { thread, warp };

template <Level level, class Bits, class Update>
__device__ Bits loop(Bits* cell, Update update) {
  if constexpr (level == Level::thread)
    return update_loop(cell, update);
  else
    return warp_loop(cell, update);
}

template <Level level, class Bits, Op op, class Format>
__device__ Bits perform(Bits* cell, Operation<op, Format> operation) {
  if constexpr (level == Level::thread && has_native_loop<decltype(operation)>) {
    return native_add<Format>(cell, operation.operand);
  } else {
    Bits old;
    return try_native(cell, operation, old) ? old : loop<level>(cell, operation);
  }
}

template <Level level, Op op, class T>
__device__ T fetch(T* cell, const T& value) {
  if constexpr (Require<T, op>::value) {
    return from_bits<T>(perform<level>(as_bits(cell), make_operation<op>(value)));
  } else {
    __builtin_unreachable();
  }
}

template <Level level, class T, class Function>
__device__ T fetch_update(T* cell, Function& function) {
  if constexpr (Require<T>::value) {
    const auto update = [&](BitsOf<T> old) { return to_bits<T>(function(from_bits<T>(old))); };
    return from_bits<T>(loop<level>(as_bits(cell), update));
  } else {
    __builtin_unreachable();
  }
}

template <class T>
__device__ T compare_exchange(T* cell, const T& expected, const T& desired) {
  using Bits = BitsOf<T>;
  if constexpr (!Require<T>::value) {
    __builtin_unreachable();
  } else if constexpr (shares_word<Bits>) {
    const auto update = [&](Bits old) { return old == to_bits(expected) ? to_bits(desired) : old; };
    return from_bits<T>(update_loop(as_bits(cell), update));
  } else {
    return from_bits<T>(atomicCAS(as_bits(cell), to_bits(expected), to_bits(desired)));
  }
}

}  // namespace atomcheck::detail
