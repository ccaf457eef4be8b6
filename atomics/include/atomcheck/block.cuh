// The block level: every thread of a block calls, as with __syncthreads(). When all pass one cell,
// their operands are combined first and the cell is updated once, so floats may round differently
// than in any order of single calls. When the cells differ, each thread updates its own.
#pragma once

#include "detail/block_reduce.cuh"

namespace atomcheck::block {

template <class T>
__device__ void reduce_add(T* cell, detail::Operand<T> value) {
  detail::reduce<detail::Op::add>(cell, value);
}

template <class T>
__device__ void reduce_sub(T* cell, detail::Operand<T> value) {
  detail::reduce<detail::Op::sub>(cell, value);
}

template <class T>
__device__ void reduce_mul(T* cell, detail::Operand<T> value) {
  detail::reduce<detail::Op::mul>(cell, value);
}

template <Nan nan = Nan::ignore, class T>
__device__ void reduce_min(T* cell, detail::Operand<T> value) {
  detail::reduce<detail::min_op<nan>>(cell, value);
}

template <Nan nan = Nan::ignore, class T>
__device__ void reduce_max(T* cell, detail::Operand<T> value) {
  detail::reduce<detail::max_op<nan>>(cell, value);
}

template <class T>
__device__ void reduce_and(T* cell, detail::Operand<T> value) {
  detail::reduce<detail::Op::bit_and>(cell, value);
}

template <class T>
__device__ void reduce_or(T* cell, detail::Operand<T> value) {
  detail::reduce<detail::Op::bit_or>(cell, value);
}

template <class T>
__device__ void reduce_xor(T* cell, detail::Operand<T> value) {
  detail::reduce<detail::Op::bit_xor>(cell, value);
}

}  // namespace atomcheck::block
