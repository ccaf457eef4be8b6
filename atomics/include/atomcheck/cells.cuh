// The cell types for which CUDA has no name.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace atomcheck {

struct alignas(8) Half4 {
  __half x, y, z, w;
};

struct alignas(8) BFloat16x4 {
  __nv_bfloat16 x, y, z, w;
};

// A value and where it came from, as one cell for fetch_argmin and fetch_argmax.
template <class Value, class Index = unsigned>
struct alignas(2 * (sizeof(Value) > sizeof(Index) ? sizeof(Value) : sizeof(Index))) Indexed {
  Value value;
  Index index;
};

}  // namespace atomcheck
