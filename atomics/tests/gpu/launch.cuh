// Runs a list of calls on the GPU. Each thread makes its calls back to back, and threads with
// different operations diverge.
#pragma once

#include <atomcheck/atomics.cuh>
#include <memory>
#include <stdexcept>
#include <vector>

#include "model.cuh"

enum class Level { thread, warp, block };

template <class T>
struct Call {
  Op op;
  int cell;  // negative for a thread that sits this call out
  T operand;
  T expected{};
  T returned{};
};

struct Launch {
  Level level;
  bool shared;  // for a single block only
  int blocks;
  dim3 block;

  int threads() const { return blocks * block.x * block.y * block.z; }
};

inline constexpr int max_shared_cells = 4096;

#define AT_LEVEL(...) (level == Level::warp ? atomcheck::warp::__VA_ARGS__ : atomcheck::__VA_ARGS__)

template <Level level, class T>
__device__ T fetch(T* cell, const Call<T>& call) {
  using atomcheck::Nan;
  const Op op = call.op;
  const T value = call.operand;
  if (op == Op::add) return AT_LEVEL(fetch_add(cell, value));
  if (op == Op::mul) return AT_LEVEL(fetch_mul(cell, value));
  if (op == Op::min) return AT_LEVEL(fetch_min(cell, value));
  if (op == Op::max) return AT_LEVEL(fetch_max(cell, value));
  if (op == Op::min_or_nan) return AT_LEVEL(fetch_min<Nan::propagate>(cell, value));
  if (op == Op::max_or_nan) return AT_LEVEL(fetch_max<Nan::propagate>(cell, value));
  if (op == Op::exchange) return AT_LEVEL(exchange(cell, value));
  if (op == Op::compare_exchange) return AT_LEVEL(compare_exchange(cell, call.expected, value));
  if constexpr (has<T>(Op::sub)) {
    if (op == Op::sub) return AT_LEVEL(fetch_sub(cell, value));
    if (op == Op::div) return AT_LEVEL(fetch_div(cell, value));
  }
  if constexpr (has<T>(Op::bit_and)) {
    if (op == Op::bit_and) return AT_LEVEL(fetch_and(cell, value));
    if (op == Op::bit_or) return AT_LEVEL(fetch_or(cell, value));
    if (op == Op::bit_xor) return AT_LEVEL(fetch_xor(cell, value));
  }
  if constexpr (std::is_same_v<T, float>) {
    if (op == Op::add_with_caveat) return atomcheck::fetch_add_flushing_subnormals(cell, value);
  } else if constexpr (has<T>(Op::add_with_caveat)) {
    if (op == Op::add_with_caveat)
      return atomcheck::fetch_add_canonicalising_neighbour(cell, value);
  }
  const auto function = [&](T old) { return scramble(old, value); };
  return AT_LEVEL(fetch_update(cell, function));
}

template <class T>
__device__ void reduce(T* cell, Op op, T value) {
  using namespace atomcheck::block;
  if (op == Op::add) reduce_add(cell, value);
  if (op == Op::mul) reduce_mul(cell, value);
  if (op == Op::min) reduce_min(cell, value);
  if (op == Op::max) reduce_max(cell, value);
  if (op == Op::min_or_nan) reduce_min<atomcheck::Nan::propagate>(cell, value);
  if (op == Op::max_or_nan) reduce_max<atomcheck::Nan::propagate>(cell, value);
  if constexpr (has<T>(Op::sub)) {
    if (op == Op::sub) reduce_sub(cell, value);
  }
  if constexpr (has<T>(Op::bit_and)) {
    if (op == Op::bit_and) reduce_and(cell, value);
    if (op == Op::bit_or) reduce_or(cell, value);
    if (op == Op::bit_xor) reduce_xor(cell, value);
  }
}

template <Level level, bool shared, class T>
__global__ void make_calls(T* cells, int cell_count, Call<T>* calls, int call_count) {
  alignas(8) __shared__ char storage[max_shared_cells * sizeof(T)];
  T* const targets = shared ? reinterpret_cast<T*>(storage) : cells;
  const int threads = blockDim.x * blockDim.y * blockDim.z;
  const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  for (int i = thread; shared && i < cell_count; i += threads) targets[i] = cells[i];
  __syncthreads();
  for (int i = blockIdx.x * threads + thread; i < call_count; i += gridDim.x * threads) {
    const Call<T> call = calls[i];
    if constexpr (level == Level::block) {
      reduce(targets + call.cell, call.op, call.operand);
    } else if (call.cell >= 0) {
      calls[i].returned = fetch<level>(targets + call.cell, call);
    }
  }
  __syncthreads();
  for (int i = thread; shared && i < cell_count; i += threads) cells[i] = targets[i];
}

inline void require(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(cudaGetErrorString(error));
}

// A host array's twin on the device.
template <class T>
class Mirror {
 public:
  explicit Mirror(std::vector<T>& host) : host_(host) {
    require(cudaMalloc(&device_, atomcheck::padded_size<T>(host.size()) * sizeof(T)));
    require(cudaMemcpy(device_, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
  }
  Mirror(const Mirror&) = delete;
  Mirror& operator=(const Mirror&) = delete;
  ~Mirror() { cudaFree(device_); }

  T* device() const { return device_; }

  void copy_back() const {
    require(cudaMemcpy(host_.data(), device_, host_.size() * sizeof(T), cudaMemcpyDeviceToHost));
  }

 private:
  std::vector<T>& host_;
  T* device_ = nullptr;
};

// Keeps clear of std::vector<bool>.
template <class T>
struct Cell {
  T value;
};

template <Level level, class T>
auto kernel_for(bool shared) {
  return shared ? make_calls<level, true, T> : make_calls<level, false, T>;
}

// Fills in what each call returned, and gives the cells' final values.
template <class T>
std::vector<Cell<T>> run(const Launch& launch, std::vector<Cell<T>> cells,
                         std::vector<Call<T>>& calls) {
  auto kernel = kernel_for<Level::thread, T>(launch.shared);
  if (launch.level == Level::warp) kernel = kernel_for<Level::warp, T>(launch.shared);
  if (launch.level == Level::block) kernel = kernel_for<Level::block, T>(launch.shared);
  const Mirror device_cells(cells);
  const Mirror device_calls(calls);
  kernel<<<launch.blocks, launch.block>>>(reinterpret_cast<T*>(device_cells.device()), cells.size(),
                                          device_calls.device(), calls.size());
  require(cudaGetLastError());
  device_cells.copy_back();
  device_calls.copy_back();
  return cells;
}
