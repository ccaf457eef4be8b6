// The thread level: each call stands alone, is lock-free, and returns the cell's old value.
#pragma once

#include "detail/fetch.cuh"

namespace atomcheck {

// On a bool this is or.
template <class T, class... Options>
__device__ T fetch_add(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::add>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_sub(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::sub>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_mul(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::mul>(cell, value, options...);
}

// An integer divided by zero stays as it is.
template <class T, class... Options>
__device__ T fetch_div(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::div>(cell, value, options...);
}

// In min and max, -0 is less than +0.
template <Nan nan = Nan::ignore, class T, class... Options>
__device__ T fetch_min(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::min_op<nan>>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ T fetch_max(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::max_op<nan>>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_and(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::bit_and>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_or(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::bit_or>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_xor(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::bit_xor>(cell, value, options...);
}

// Counts up, and from the limit or beyond goes to 0, like atomicInc.
template <class T, class... Options>
__device__ T fetch_inc(T* cell, detail::Operand<T> limit, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::inc>(cell, limit, options...);
}

// Counts down, and from 0 or beyond the limit goes to the limit, like atomicDec.
template <class T, class... Options>
__device__ T fetch_dec(T* cell, detail::Operand<T> limit, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::dec>(cell, limit, options...);
}

// Values compare as in min and max. Of equal values, or two NaNs, the lower index wins.
template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ Indexed<Value, Index> fetch_argmin(Indexed<Value, Index>* cell,
                                              detail::Operand<Indexed<Value, Index>> candidate,
                                              Options... options) {
  return detail::fetch<detail::Level::thread, detail::min_op<nan>>(cell, candidate, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ Indexed<Value, Index> fetch_argmax(Indexed<Value, Index>* cell,
                                              detail::Operand<Indexed<Value, Index>> candidate,
                                              Options... options) {
  return detail::fetch<detail::Level::thread, detail::max_op<nan>>(cell, candidate, options...);
}

template <class T, class... Options>
__device__ T exchange(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::thread, detail::Op::exchange>(cell, value, options...);
}

// Stores `desired` if the cell has the bits of `expected`. Never fails spuriously.
template <class T, class... Options>
__device__ T compare_exchange(T* cell, detail::Operand<T> expected, detail::Operand<T> desired,
                              Options... options) {
  return detail::compare_exchange<T>(cell, expected, desired, options...);
}

// Stores function(old). The function may run many times, so it must have no side effects.
template <class T, class Function, class... Options>
__device__ T fetch_update(T* cell, Function function, Options... options) {
  return detail::fetch_update<detail::Level::thread>(cell, function, options...);
}

}  // namespace atomcheck
