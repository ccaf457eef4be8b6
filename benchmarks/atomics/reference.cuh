// What each operation must compute, through double and so independently of every contender.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <type_traits>

enum class Op { add, mul, min, max };

template <class T>
__host__ __device__ double to_double(T value) {
  if constexpr (std::is_class_v<T>) {
    return static_cast<float>(value);
  } else {
    return value;
  }
}

template <class T>
__host__ __device__ T from_double(double value) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<long long>(value));
  } else {
    return static_cast<T>(value);
  }
}

template <Op op, class T>
__host__ __device__ T combine(T a, T b) {
  if constexpr (op == Op::add) return a + b;
  if constexpr (op == Op::mul) return a * b;
  if constexpr (op == Op::min) return b < a ? b : a;
  if constexpr (op == Op::max) return b > a ? b : a;
}

template <Op op, class T>
__host__ __device__ T reference(T cell, T operand) {
  return from_double<T>(combine<op>(to_double(cell), to_double(operand)));
}
