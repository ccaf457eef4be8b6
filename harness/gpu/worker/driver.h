// The CUDA driver, opened at run time so that one build starts with or without a GPU.
#pragma once

#include <cuda.h>

#include <stdexcept>
#include <string>

namespace atomcheck::gpu {

class DriverError : public std::runtime_error {
 public:
  DriverError(CUresult result, const std::string& message)
      : std::runtime_error(message), result_(result) {}

  CUresult result() const { return result_; }

 private:
  CUresult result_;
};

void* driver_symbol(const char* name);

// Throws a DriverError that names the call.
void check(CUresult result, const char* call);

}  // namespace atomcheck::gpu

// cuda.h renames many functions to a versioned symbol, so the name is expanded before it is quoted.
#define ATOMCHECK_QUOTE(name) #name
#define ATOMCHECK_DRIVER(function) \
  reinterpret_cast<decltype(&(function))>(atomcheck::gpu::driver_symbol(ATOMCHECK_QUOTE(function)))
#define ATOMCHECK_CALL(function, ...) \
  atomcheck::gpu::check(ATOMCHECK_DRIVER(function)(__VA_ARGS__), #function)
