// The atomics that are compared. `exact` marks those whose results are the library's own on these
// workloads and on subnormals: correctly rounded, in some order of the calls, neighbours untouched.
#pragma once

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>

#include <atomcheck/atomics.cuh>
#include <cuda/atomic>

#if __has_include(<ATen/native/cuda/KernelUtils.cuh>)
#include <ATen/native/cuda/KernelUtils.cuh>
#define HAVE_PYTORCH 1
#endif

#include "reference.cuh"

template <class T>
inline constexpr bool is_half = std::is_class_v<T>;

template <Op op, class T>
struct ThreadLevel {
  static constexpr const char* name = "atomcheck::fetch";
  static constexpr bool applies = true;
  static constexpr bool exact = true;
  static __device__ T call(T* cells, int index, int, T value) {
    if constexpr (op == Op::add) return atomcheck::fetch_add(cells + index, value);
    if constexpr (op == Op::mul) return atomcheck::fetch_mul(cells + index, value);
    if constexpr (op == Op::min) return atomcheck::fetch_min(cells + index, value);
    if constexpr (op == Op::max) return atomcheck::fetch_max(cells + index, value);
  }
};

template <Op op, class T>
struct WarpLevel {
  static constexpr const char* name = "atomcheck::warp::fetch";
  static constexpr bool applies = true;
  static constexpr bool exact = true;
  static __device__ T call(T* cells, int index, int, T value) {
    if constexpr (op == Op::add) return atomcheck::warp::fetch_add(cells + index, value);
    if constexpr (op == Op::mul) return atomcheck::warp::fetch_mul(cells + index, value);
    if constexpr (op == Op::min) return atomcheck::warp::fetch_min(cells + index, value);
    if constexpr (op == Op::max) return atomcheck::warp::fetch_max(cells + index, value);
  }
};

template <Op op, class T>
struct WarpReduce {
  static constexpr const char* name = "atomcheck::warp::reduce";
  static constexpr bool applies = true;
  static constexpr bool exact = false;
  static __device__ void call(T* cells, int index, int, T value) {
    if constexpr (op == Op::add) atomcheck::warp::reduce_add(cells + index, value);
    if constexpr (op == Op::mul) atomcheck::warp::reduce_mul(cells + index, value);
    if constexpr (op == Op::min) atomcheck::warp::reduce_min(cells + index, value);
    if constexpr (op == Op::max) atomcheck::warp::reduce_max(cells + index, value);
  }
};

template <Op op, class T>
struct BlockFetch {
  static constexpr const char* name = "atomcheck::block::fetch";
  static constexpr bool applies = true;
  static constexpr bool exact = true;
  static __device__ T call(T* cells, int index, int, T value) {
    if constexpr (op == Op::add) return atomcheck::block::fetch_add(cells + index, value);
    if constexpr (op == Op::mul) return atomcheck::block::fetch_mul(cells + index, value);
    if constexpr (op == Op::min) return atomcheck::block::fetch_min(cells + index, value);
    if constexpr (op == Op::max) return atomcheck::block::fetch_max(cells + index, value);
  }
};

template <Op op, class T>
struct BlockReduce {
  static constexpr const char* name = "atomcheck::block::reduce";
  static constexpr bool applies = true;
  static constexpr bool exact = false;
  static __device__ void call(T* cells, int index, int, T value) {
    if constexpr (op == Op::add) atomcheck::block::reduce_add(cells + index, value);
    if constexpr (op == Op::mul) atomcheck::block::reduce_mul(cells + index, value);
    if constexpr (op == Op::min) atomcheck::block::reduce_min(cells + index, value);
    if constexpr (op == Op::max) atomcheck::block::reduce_max(cells + index, value);
  }
};

template <Op op, class T>
struct PropagatingNan {
  static constexpr const char* name = "atomcheck:: propagating NaN";
  static constexpr bool applies = (op == Op::min || op == Op::max) && !std::is_integral_v<T>;
  static constexpr bool exact = true;
  static __device__ T call(T* cells, int index, int, T value) {
    constexpr auto nan = atomcheck::Nan::propagate;
    if constexpr (op == Op::min) return atomcheck::fetch_min<nan>(cells + index, value);
    if constexpr (op == Op::max) return atomcheck::fetch_max<nan>(cells + index, value);
  }
};

template <Op op, class T>
struct WithCaveat {
  static constexpr const char* name = "atomcheck:: with a caveat";
  static constexpr bool applies = op == Op::add && (is_half<T> || std::is_same_v<T, float>);
  static constexpr bool exact = false;
  static __device__ T call(T* cells, int index, int, T value) {
    if constexpr (is_half<T>) {
      return atomcheck::fetch_add_canonicalising_neighbour(cells + index, value);
    } else {
      return atomcheck::fetch_add_flushing_subnormals(cells + index, value);
    }
  }
};

// The loop of the CUDA programming guide, on the cell's 32-bit word where the cell is narrower.
template <Op op, class T>
struct Textbook {
  static constexpr const char* name = "textbook CAS loop";
  static constexpr bool applies = true;
  static constexpr bool exact = true;
  static __device__ T call(T* cells, int index, int, T value) {
    using Word = std::conditional_t<sizeof(T) == 8, unsigned long long, unsigned>;
    constexpr unsigned per_word = sizeof(Word) / sizeof(T);
    constexpr Word mask = ~Word{0} >> 8 * (sizeof(Word) - sizeof(T));
    Word* word = reinterpret_cast<Word*>(cells) + index / per_word;
    const unsigned shift = index % per_word * 8 * sizeof(T);
    Word found = *word;
    Word assumed;
    T old;
    do {
      assumed = found;
      Word bits = assumed >> shift & mask;
      memcpy(static_cast<void*>(&old), &bits, sizeof old);
      const T next = combine<op>(old, value);
      memcpy(&bits, &next, sizeof next);
      found = atomicCAS(word, assumed, (assumed & ~(mask << shift)) | bits << shift);
    } while (found != assumed);
    return old;
  }
};

// Takes the cell's value out, adds, puts the sum back, and goes on with whatever that displaced.
template <Op op, class T>
struct ExchangeWithZero {
  static constexpr const char* name = "exchange with zero";
  static constexpr bool applies = op == Op::add && std::is_same_v<T, float>;
  static constexpr bool exact = false;
  static __device__ void call(T* cells, int index, int, T value) {
    while (value != 0) value = atomicExch(cells + index, atomicExch(cells + index, 0) + value);
  }
};

template <Op op, class T>
struct Vendor {
  static constexpr const char* name = "CUDA's own";
  static constexpr bool applies =
      op == Op::add ? is_half<T> || sizeof(T) >= 4 : op != Op::mul && std::is_same_v<T, int>;
  static constexpr bool exact = !std::is_same_v<T, float>;
  static __device__ T call(T* cells, int index, int, T value) {
    if constexpr (op == Op::add) return atomicAdd(cells + index, value);
    if constexpr (op == Op::min) return atomicMin(cells + index, value);
    if constexpr (op == Op::max) return atomicMax(cells + index, value);
  }
};

// Partitions the warp by cell, reduces each part, and commits it with the best atomic that CUDA
// has.
template <Op op, class T>
struct CooperativeGroups {
  static constexpr const char* name = "cooperative groups";
  static constexpr bool applies = true;
  static constexpr bool exact = false;

  // The library's own functors get the hardware's integer reductions.
  static __device__ auto functor() {
    if constexpr (op == Op::add) return cooperative_groups::plus<T>();
    if constexpr (op == Op::mul) return [](T a, T b) { return combine<op>(a, b); };
    if constexpr (op == Op::min) return cooperative_groups::less<T>();
    if constexpr (op == Op::max) return cooperative_groups::greater<T>();
  }

  static __device__ void call(T* cells, int index, int count, T value) {
    namespace cg = cooperative_groups;
    const auto group =
        cg::labeled_partition(cg::tiled_partition<32>(cg::this_thread_block()), index);
    const T total = cg::reduce(group, value, functor());
    using Commit = std::conditional_t<Vendor<op, T>::applies, Vendor<op, T>, Textbook<op, T>>;
    if (group.thread_rank() == 0) Commit::call(cells, index, count, total);
  }
};

template <Op op, class T>
struct AtomicRef {
  static constexpr const char* name = "cuda::atomic_ref";
  static constexpr bool applies = op != Op::mul && !is_half<T>;
  static constexpr bool exact = !(op == Op::add && std::is_same_v<T, float>);
  static __device__ T call(T* cells, int index, int, T value) {
    const cuda::atomic_ref<T, cuda::thread_scope_device> cell(cells[index]);
    if constexpr (op == Op::add) return cell.fetch_add(value, cuda::memory_order_relaxed);
    if constexpr (op == Op::min) return cell.fetch_min(value, cuda::memory_order_relaxed);
    if constexpr (op == Op::max) return cell.fetch_max(value, cuda::memory_order_relaxed);
  }
};

#ifdef HAVE_PYTORCH

template <class T>
using TorchType =
    std::conditional_t<std::is_same_v<T, __half>, c10::Half,
                       std::conditional_t<std::is_same_v<T, __nv_bfloat16>, c10::BFloat16, T>>;

template <Op op, class T>
struct PyTorch {
  static constexpr const char* name = "PyTorch gpuAtomic";
  static constexpr bool applies = true;
  static constexpr bool exact = !(op == Op::add && std::is_same_v<T, float>);
  // Its integer forms mostly return nothing, and its bf16 loop returns the old bits converted as an
  // integer.
  static constexpr bool returns_old =
      !std::is_integral_v<T> && (op == Op::add || !std::is_same_v<T, __nv_bfloat16>);
  using Result = std::conditional_t<returns_old, T, void>;
  static __device__ Result call(T* cells, int index, int, TorchType<T> value) {
    auto* cell = reinterpret_cast<TorchType<T>*>(cells + index);
    if constexpr (op == Op::add) return static_cast<Result>(gpuAtomicAdd(cell, value));
    if constexpr (op == Op::mul) return static_cast<Result>(gpuAtomicMul(cell, value));
    if constexpr (op == Op::min) return static_cast<Result>(gpuAtomicMin(cell, value));
    if constexpr (op == Op::max) return static_cast<Result>(gpuAtomicMax(cell, value));
  }
};

template <Op op, class T>
struct PyTorchFast {
  static constexpr const char* name = "PyTorch fastAtomicAdd";
  static constexpr bool applies = op == Op::add && is_half<T>;
  static constexpr bool exact = false;
  static __device__ void call(T* cells, int index, int count, TorchType<T> value) {
    at::native::fastAtomicAdd(reinterpret_cast<TorchType<T>*>(cells), index, count, value, true);
  }
};

#endif
