#include "gpu/worker/driver.h"

#include <dlfcn.h>
#include <fmt/format.h>

namespace atomcheck::gpu {

void* driver_symbol(const char* name) {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) {
    throw DriverError(CUDA_ERROR_NO_DEVICE, "no NVIDIA driver is installed (libcuda.so.1)");
  }
  void* const symbol = dlsym(library, name);
  if (symbol == nullptr) {
    throw DriverError(CUDA_ERROR_NOT_FOUND, fmt::format("the NVIDIA driver lacks {}", name));
  }
  return symbol;
}

void check(CUresult result, const char* call) {
  if (result == CUDA_SUCCESS) return;
  const char* text = nullptr;
  ATOMCHECK_DRIVER(cuGetErrorString)(result, &text);
  throw DriverError(result, fmt::format("{} (error {} from {})", text != nullptr ? text : "failure",
                                        static_cast<int>(result), call));
}

}  // namespace atomcheck::gpu
