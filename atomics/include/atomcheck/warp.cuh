// The warp level: the thread level's signatures and results, built for contended cells.
// Any lanes may call, from divergent code too, and with any mix of addresses.
#pragma once

#include "detail/fetch.cuh"

namespace atomcheck::warp {

template <class T>
__device__ T fetch_add(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::Op::add>(cell, value);
}

template <class T>
__device__ T fetch_sub(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::Op::sub>(cell, value);
}

template <class T>
__device__ T fetch_mul(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::Op::mul>(cell, value);
}

template <class T>
__device__ T fetch_div(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::Op::div>(cell, value);
}

template <Nan nan = Nan::ignore, class T>
__device__ T fetch_min(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::min_op<nan>>(cell, value);
}

template <Nan nan = Nan::ignore, class T>
__device__ T fetch_max(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::max_op<nan>>(cell, value);
}

template <class T>
__device__ T fetch_and(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::Op::bit_and>(cell, value);
}

template <class T>
__device__ T fetch_or(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::Op::bit_or>(cell, value);
}

template <class T>
__device__ T fetch_xor(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::Op::bit_xor>(cell, value);
}

template <class T>
__device__ T exchange(T* cell, detail::Operand<T> value) {
  return detail::fetch<detail::Level::warp, detail::Op::exchange>(cell, value);
}

// The same as at the thread level: a lane that loses returns, so there is nothing to fold.
template <class T>
__device__ T compare_exchange(T* cell, detail::Operand<T> expected, detail::Operand<T> desired) {
  return detail::compare_exchange<T>(cell, expected, desired);
}

// Each lane runs its own function, possibly on a value that an earlier lane has yet to commit.
template <class T, class Function>
__device__ T fetch_update(T* cell, Function function) {
  return detail::fetch_update<detail::Level::warp>(cell, function);
}

}  // namespace atomcheck::warp
