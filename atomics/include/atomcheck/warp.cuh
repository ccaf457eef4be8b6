// The warp level, built for contended cells. Any lanes may call, from divergent code too, and with
// any mix of addresses. The fetching functions have the thread level's signatures and results.
#pragma once

#include "detail/warp_reduce.cuh"

namespace atomcheck::warp {

template <class T, class... Options>
__device__ T fetch_add(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::add>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_sub(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::sub>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_mul(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::mul>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_div(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::div>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ T fetch_min(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::min_op<nan>>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ T fetch_max(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::max_op<nan>>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_and(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::bit_and>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_or(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::bit_or>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_xor(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::bit_xor>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_inc(T* cell, detail::Operand<T> limit, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::inc>(cell, limit, options...);
}

template <class T, class... Options>
__device__ T fetch_dec(T* cell, detail::Operand<T> limit, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::dec>(cell, limit, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ Indexed<Value, Index> fetch_argmin(Indexed<Value, Index>* cell,
                                              detail::Operand<Indexed<Value, Index>> candidate,
                                              Options... options) {
  return detail::fetch<detail::Level::warp, detail::min_op<nan>>(cell, candidate, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ Indexed<Value, Index> fetch_argmax(Indexed<Value, Index>* cell,
                                              detail::Operand<Indexed<Value, Index>> candidate,
                                              Options... options) {
  return detail::fetch<detail::Level::warp, detail::max_op<nan>>(cell, candidate, options...);
}

template <class T, class... Options>
__device__ T exchange(T* cell, detail::Operand<T> value, Options... options) {
  return detail::fetch<detail::Level::warp, detail::Op::exchange>(cell, value, options...);
}

// The same as at the thread level: a lane that loses returns, so there is nothing to fold.
template <class T, class... Options>
__device__ T compare_exchange(T* cell, detail::Operand<T> expected, detail::Operand<T> desired,
                              Options... options) {
  return detail::compare_exchange<T>(cell, expected, desired, options...);
}

// Each lane runs its own function, possibly on a value that an earlier lane has yet to commit.
template <class T, class Function, class... Options>
__device__ T fetch_update(T* cell, Function function, Options... options) {
  return detail::fetch_update<detail::Level::warp>(cell, function, options...);
}

// The reductions combine the operands for one cell with each other first, so float sums and
// products may round differently than in any order of single calls.
template <class T, class... Options>
__device__ void reduce_add(T* cell, detail::Operand<T> value, Options... options) {
  detail::warp_reduce<detail::Op::add>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_sub(T* cell, detail::Operand<T> value, Options... options) {
  detail::warp_reduce<detail::Op::sub>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_mul(T* cell, detail::Operand<T> value, Options... options) {
  detail::warp_reduce<detail::Op::mul>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ void reduce_min(T* cell, detail::Operand<T> value, Options... options) {
  detail::warp_reduce<detail::min_op<nan>>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ void reduce_max(T* cell, detail::Operand<T> value, Options... options) {
  detail::warp_reduce<detail::max_op<nan>>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_and(T* cell, detail::Operand<T> value, Options... options) {
  detail::warp_reduce<detail::Op::bit_and>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_or(T* cell, detail::Operand<T> value, Options... options) {
  detail::warp_reduce<detail::Op::bit_or>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_xor(T* cell, detail::Operand<T> value, Options... options) {
  detail::warp_reduce<detail::Op::bit_xor>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ void reduce_argmin(Indexed<Value, Index>* cell,
                              detail::Operand<Indexed<Value, Index>> candidate,
                              Options... options) {
  detail::warp_reduce<detail::min_op<nan>>(cell, candidate, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ void reduce_argmax(Indexed<Value, Index>* cell,
                              detail::Operand<Indexed<Value, Index>> candidate,
                              Options... options) {
  detail::warp_reduce<detail::max_op<nan>>(cell, candidate, options...);
}

}  // namespace atomcheck::warp
