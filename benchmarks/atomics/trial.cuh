// One workload on the device: times a contender on it, and checks what the contender did.
#pragma once

#include <algorithm>

#include "device_array.cuh"
#include "workload.cuh"

template <class T>
struct Calls {
  T* cells;
  int cell_count;
  const int* targets;
  const T* operands;
  T* returned;
  int calls_per_thread;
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

template <class Contender, class T>
__global__ void make_discarding_calls(Calls<T> calls) {
  const int call = blockIdx.x * blockDim.x + threadIdx.x;
  Contender::call(calls.cells, calls.targets[call], calls.cell_count, calls.operands[call]);
}

template <class Contender, class T>
__global__ void make_shared_calls(Calls<T> calls) {
  alignas(8) __shared__ T bins[most_shared_cells];
  const int first_cell = blockIdx.x * calls.cell_count;
  const bool has_bin = threadIdx.x < calls.cell_count;
  if (has_bin) bins[threadIdx.x] = calls.cells[first_cell + threadIdx.x];
  __syncthreads();
  for (int round = 0; round < calls.calls_per_thread; ++round) {
    const int call = (blockIdx.x * calls.calls_per_thread + round) * blockDim.x + threadIdx.x;
    Contender::call(bins, calls.targets[call] - first_cell, calls.cell_count, calls.operands[call]);
  }
  __syncthreads();
  if (has_bin) calls.cells[first_cell + threadIdx.x] = bins[threadIdx.x];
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

template <class T>
__global__ void count_differences(const T* found, const T* wanted, int cells,
                                  unsigned long long* differences) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < cells && fingerprint(i, found[i]) != fingerprint(i, wanted[i])) atomicAdd(differences, 1);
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
  explicit Trial(const Workload<op, T>& workload)
      : shape_(workload.shape),
        targets_(workload.targets),
        operands_(workload.operands),
        exact_operands_(workload.exact),
        exact_result_(workload.exact_result),
        initial_(std::vector<T>(shape_.all_cells(), initial_value<op, T>())),
        cells_(shape_.all_cells()),
        returned_(shape_.calls) {}

  // Also the warm-up: the module is loaded once this has run.
  template <class Contender>
  bool reaches_exact_result() {
    launch<Contender>(exact_operands_);
    const DeviceArray<unsigned long long> differences(std::vector<unsigned long long>{0});
    const int cells = shape_.all_cells();
    count_differences<<<cells / block_threads + 1, block_threads>>>(
        cells_.data(), exact_result_.data(), cells, differences.data());
    CUDA_CHECK(cudaGetLastError());
    return differences.to_host()[0] == 0;
  }

  template <class Contender>
  float median_milliseconds() {
    constexpr float enough_milliseconds = 10;
    std::vector<float> times;
    for (float spent = 0; times.size() < 31 && spent < enough_milliseconds;) {
      spent += times.emplace_back(launch<Contender>(operands_));
    }
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  bool last_timed_run_balances() const {
    const DeviceArray<unsigned long long> imbalance(std::vector<unsigned long long>{0});
    sum_imbalance<op><<<shape_.blocks(), block_threads>>>(calls(operands_), initial_value<op, T>(),
                                                          imbalance.data());
    CUDA_CHECK(cudaGetLastError());
    return imbalance.to_host()[0] == 0;
  }

 private:
  Calls<T> calls(const DeviceArray<T>& operands) const {
    return {cells_.data(),   shape_.cells,     targets_.data(),
            operands.data(), returned_.data(), shape_.calls_per_thread};
  }

  template <class Contender>
  float launch(const DeviceArray<T>& operands) {
    auto kernel = make_calls<Contender, T>;
    if (shape_.mode == Mode::discarding) kernel = make_discarding_calls<Contender, T>;
    if (shape_.mode == Mode::shared) kernel = make_shared_calls<Contender, T>;
    cells_.copy_from(initial_);
    stall<<<1, 1>>>();
    start_.record();
    kernel<<<shape_.blocks(), block_threads>>>(calls(operands));
    stop_.record();
    CUDA_CHECK(cudaGetLastError());
    return stop_.milliseconds_since(start_);
  }

  Shape shape_;
  DeviceArray<int> targets_;
  DeviceArray<T> operands_;
  DeviceArray<T> exact_operands_;
  DeviceArray<T> exact_result_;
  DeviceArray<T> initial_;
  DeviceArray<T> cells_;
  DeviceArray<T> returned_;
  Event start_;
  Event stop_;
};
