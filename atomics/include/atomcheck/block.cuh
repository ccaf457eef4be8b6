// The block level: every thread of a block calls, as with __syncthreads(), and with the same scope
// and order. When all pass one cell, it is updated once. Otherwise each thread updates its own.
#pragma once

#include "detail/block_fetch.cuh"
#include "detail/block_reduce.cuh"

namespace atomcheck::block {

// Shared memory for the fetching functions, in blocks of up to `block_threads`; a larger block
// traps. Pass its address right after the operand. It needs no initialising, and is free again when
// the call returns.
template <class T, unsigned block_threads = detail::max_block_threads>
using TempStorage = detail::BlockStorage<detail::BitsOf<T>, block_threads>;

// The fetching functions are exact: operands apply in thread order, and each thread gets the value
// that it would have got by calling alone at its turn.
template <class T, class... Options>
__device__ T fetch_add(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::Op::add>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_sub(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::Op::sub>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_mul(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::Op::mul>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_div(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::Op::div>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ T fetch_min(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::min_op<nan>>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ T fetch_max(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::max_op<nan>>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_and(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::Op::bit_and>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_or(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::Op::bit_or>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_xor(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::Op::bit_xor>(cell, value, options...);
}

template <class T, class... Options>
__device__ T fetch_inc(T* cell, detail::Operand<T> limit, Options... options) {
  return detail::block_fetch<detail::Op::inc>(cell, limit, options...);
}

template <class T, class... Options>
__device__ T fetch_dec(T* cell, detail::Operand<T> limit, Options... options) {
  return detail::block_fetch<detail::Op::dec>(cell, limit, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ Indexed<Value, Index> fetch_argmin(Indexed<Value, Index>* cell,
                                              detail::Operand<Indexed<Value, Index>> candidate,
                                              Options... options) {
  return detail::block_fetch<detail::min_op<nan>>(cell, candidate, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ Indexed<Value, Index> fetch_argmax(Indexed<Value, Index>* cell,
                                              detail::Operand<Indexed<Value, Index>> candidate,
                                              Options... options) {
  return detail::block_fetch<detail::max_op<nan>>(cell, candidate, options...);
}

template <class T, class... Options>
__device__ T exchange(T* cell, detail::Operand<T> value, Options... options) {
  return detail::block_fetch<detail::Op::exchange>(cell, value, options...);
}

// The reductions combine the operands with each other first, so float sums and products may round
// differently than in any order of single calls.
template <class T, class... Options>
__device__ void reduce_add(T* cell, detail::Operand<T> value, Options... options) {
  detail::block_reduce<detail::Op::add>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_sub(T* cell, detail::Operand<T> value, Options... options) {
  detail::block_reduce<detail::Op::sub>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_mul(T* cell, detail::Operand<T> value, Options... options) {
  detail::block_reduce<detail::Op::mul>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ void reduce_min(T* cell, detail::Operand<T> value, Options... options) {
  detail::block_reduce<detail::min_op<nan>>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class T, class... Options>
__device__ void reduce_max(T* cell, detail::Operand<T> value, Options... options) {
  detail::block_reduce<detail::max_op<nan>>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_and(T* cell, detail::Operand<T> value, Options... options) {
  detail::block_reduce<detail::Op::bit_and>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_or(T* cell, detail::Operand<T> value, Options... options) {
  detail::block_reduce<detail::Op::bit_or>(cell, value, options...);
}

template <class T, class... Options>
__device__ void reduce_xor(T* cell, detail::Operand<T> value, Options... options) {
  detail::block_reduce<detail::Op::bit_xor>(cell, value, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ void reduce_argmin(Indexed<Value, Index>* cell,
                              detail::Operand<Indexed<Value, Index>> candidate,
                              Options... options) {
  detail::block_reduce<detail::min_op<nan>>(cell, candidate, options...);
}

template <Nan nan = Nan::ignore, class Value, class Index, class... Options>
__device__ void reduce_argmax(Indexed<Value, Index>* cell,
                              detail::Operand<Indexed<Value, Index>> candidate,
                              Options... options) {
  detail::block_reduce<detail::max_op<nan>>(cell, candidate, options...);
}

}  // namespace atomcheck::block
