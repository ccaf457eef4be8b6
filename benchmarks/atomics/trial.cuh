// One workload on the device: times a contender on it, and checks what the contender did.
#pragma once

#include <algorithm>
#include <cstring>

#include "device_array.cuh"
#include "workload.cuh"

template <class T>
struct Calls {
  T* cells;
  int cell_count;
  const int* targets;
  const T* operands;
  T* returned;
};

template <class Contender, class T>
inline constexpr bool returns_old =
    !std::is_void_v<decltype(Contender::call(std::declval<T*>(), 0, 0, std::declval<T>()))>;

// A contender that returns nothing stores its operand instead, so that all move the same bytes.
template <class Contender, class T>
__global__ void make_calls(Calls<T> calls) {
  const int call = blockIdx.x * blockDim.x + threadIdx.x;
  const int target = calls.targets[call];
  const T operand = calls.operands[call];
  if constexpr (returns_old<Contender, T>) {
    calls.returned[call] = Contender::call(calls.cells, target, calls.cell_count, operand);
  } else {
    Contender::call(calls.cells, target, calls.cell_count, operand);
    calls.returned[call] = operand;
  }
}

// Keeps the device busy while the host queues the timed launch, whose latency then goes unseen.
static __global__ void stall() {
  const long long start = clock64();
  while (clock64() - start < 100'000) {
  }
}

template <class T>
__device__ unsigned long long fingerprint(int cell, T value) {
  unsigned long long hash = __double_as_longlong(to_double(value)) + cell * 0x9e3779b97f4a7c15;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93;
  return hash ^ hash >> 32;
}

// Every value that a cell took, the initial one too, must be returned by one call or be the final
// one. The fingerprints then cancel; after a lost or wrong update they do not.
template <Op op, class T>
__global__ void sum_imbalance(Calls<T> calls, T initial, unsigned long long* imbalance) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  const int target = calls.targets[i];
  const T old = calls.returned[i];
  auto sum = fingerprint(target, reference<op>(old, calls.operands[i])) - fingerprint(target, old);
  if (i < calls.cell_count) sum += fingerprint(i, initial) - fingerprint(i, calls.cells[i]);
  atomicAdd(imbalance, sum);
}

class Event {
 public:
  Event() { CUDA_CHECK(cudaEventCreate(&event_)); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event() { cudaEventDestroy(event_); }

  void record() { CUDA_CHECK(cudaEventRecord(event_)); }

  float milliseconds_since(const Event& start) const {
    float elapsed = 0;
    CUDA_CHECK(cudaEventSynchronize(event_));
    CUDA_CHECK(cudaEventElapsedTime(&elapsed, start.event_, event_));
    return elapsed;
  }

 private:
  cudaEvent_t event_{};
};

template <Op op, class T>
class Trial {
 public:
  Trial(const Shape& shape, const std::vector<int>& targets, const std::vector<T>& operands)
      : Trial(shape, targets, operands, exact_operands<op>(shape, targets, operands)) {}

  // Also the warm-up: the module is loaded once this has run.
  template <class Contender>
  bool reaches_exact_result() {
    launch<Contender>(exact_operands_);
    const std::vector<T> cells = cells_.to_host();
    return std::memcmp(cells.data(), exact_result_.data(), cells.size() * sizeof(T)) == 0;
  }

  template <class Contender>
  float median_milliseconds() {
    constexpr float enough_milliseconds = 20;
    std::vector<float> times;
    for (float spent = 0; times.size() < 3 || (times.size() < 31 && spent < enough_milliseconds);) {
      spent += times.emplace_back(launch<Contender>(operands_));
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  bool last_timed_run_balances() const {
    const DeviceArray<unsigned long long> imbalance(std::vector<unsigned long long>{0});
    sum_imbalance<op>
        <<<blocks(), block_threads>>>(calls(operands_), initial_value<op, T>(), imbalance.data());
    CUDA_CHECK(cudaGetLastError());
    return imbalance.to_host()[0] == 0;
  }

 private:
  Trial(const Shape& shape, const std::vector<int>& targets, const std::vector<T>& operands,
        const std::vector<T>& exact)
      : shape_(shape),
        targets_(targets),
        operands_(operands),
        exact_operands_(exact),
        exact_result_(final_values<op>(shape, targets, exact)),
        initial_(std::vector<T>(shape.cells, initial_value<op, T>())),
        cells_(shape.cells),
        returned_(shape.calls) {}

  int blocks() const { return shape_.calls / block_threads; }

  Calls<T> calls(const DeviceArray<T>& operands) const {
    return {cells_.data(), shape_.cells, targets_.data(), operands.data(), returned_.data()};
  }

  template <class Contender>
  float launch(const DeviceArray<T>& operands) {
    cells_.copy_from(initial_);
    stall<<<1, 1>>>();
    start_.record();
    make_calls<Contender><<<blocks(), block_threads>>>(calls(operands));
    stop_.record();
    CUDA_CHECK(cudaGetLastError());
    return stop_.milliseconds_since(start_);
  }

  Shape shape_;
  DeviceArray<int> targets_;
  DeviceArray<T> operands_;
  DeviceArray<T> exact_operands_;
  std::vector<T> exact_result_;
  DeviceArray<T> initial_;
  DeviceArray<T> cells_;
  DeviceArray<T> returned_;
  Event start_;
  Event stop_;
};
