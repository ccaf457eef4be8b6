// Owned device memory, and CUDA errors as exceptions that name the call.
#pragma once

#include <cuda_runtime.h>

#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#define CUDA_CHECK(call)                                                              \
  do {                                                                                \
    if (const cudaError_t error = (call); error != cudaSuccess) {                     \
      throw std::runtime_error(std::string(__FILE__ ":") + std::to_string(__LINE__) + \
                               ": " #call ": " + cudaGetErrorString(error));          \
    }                                                                                 \
  } while (false)

template <class T>
class DeviceArray {
 public:
  // cudaMalloc's own rounding is not a promise, so small cells get their padding here.
  explicit DeviceArray(std::size_t size) : size_(size) {
    T* data = nullptr;
    CUDA_CHECK(cudaMalloc(&data, (size * sizeof(T) + 3) / 4 * 4));
    data_.reset(data);
  }

  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    CUDA_CHECK(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice));
  }

  T* data() const { return data_.get(); }

  void copy_from(const DeviceArray& other) {
    CUDA_CHECK(cudaMemcpyAsync(data(), other.data(), bytes(), cudaMemcpyDeviceToDevice));
  }

  std::vector<T> to_host() const {
    std::vector<T> values(size_);
    CUDA_CHECK(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  struct Free {
    void operator()(T* data) const { cudaFree(data); }
  };

  std::size_t bytes() const { return size_ * sizeof(T); }

  std::unique_ptr<T, Free> data_;
  std::size_t size_;
};
