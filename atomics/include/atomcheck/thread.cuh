// The thread level: each call stands alone, is lock-free, and returns the cell's old value.
#pragma once

#include "detail/fetch.cuh"

namespace atomcheck {

// On a bool this is or.
template <class T>
__device__ T fetch_add(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::Op::add>(cell, value);
}

template <class T>
__device__ T fetch_sub(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::Op::sub>(cell, value);
}

template <class T>
__device__ T fetch_mul(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::Op::mul>(cell, value);
}

// An integer divided by zero stays as it is.
template <class T>
__device__ T fetch_div(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::Op::div>(cell, value);
}

// In min and max, -0 is less than +0.
template <Nan nan = Nan::ignore, class T>
__device__ T fetch_min(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::min_op<nan>>(cell, value);
}

template <Nan nan = Nan::ignore, class T>
__device__ T fetch_max(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::max_op<nan>>(cell, value);
}

template <class T>
__device__ T fetch_and(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::Op::bit_and>(cell, value);
}

template <class T>
__device__ T fetch_or(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::Op::bit_or>(cell, value);
}

template <class T>
__device__ T fetch_xor(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::Op::bit_xor>(cell, value);
}

template <class T>
__device__ T exchange(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::thread, detail::Op::exchange>(cell, value);
}

// Stores `desired` if the cell has the bits of `expected`. Never fails spuriously.
template <class T>
__device__ T compare_exchange(T* cell, detail::Operand<T> expected, detail::Operand<T> desired) {
  return detail::compare_exchange<T>(cell, expected, desired);
}

// Stores function(old). The function may run many times, so it must have no side effects.
template <class T, class Function>
__device__ T fetch_update(T* cell, Function function) {
  return detail::fetch_update<detail::Level::thread>(cell, function);
}

}  // namespace atomcheck
