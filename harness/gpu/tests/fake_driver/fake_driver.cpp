// A libcuda.so.1 for testing the worker on a machine with no GPU. It reads PTX up to version 7.6.
// A launch does what the entry's name says; any other adds 1 to the arena's first byte.

#include <cuda.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <thread>

// NOLINTBEGIN(readability-identifier-naming, performance-no-int-to-ptr): the driver's own API.

struct CUmod_st {
  std::uint64_t deadline = 0;
  std::array<std::uint32_t, 4096> expired{};
  std::string entry;
};

namespace {

void* host_pointer(CUdeviceptr address) {
  return reinterpret_cast<void*>(address);
}

template <typename Value>
CUresult answer(Value* place, Value value) {
  *place = value;
  return CUDA_SUCCESS;
}

}  // namespace

CUresult cuInit(unsigned) {
  return CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int* version) {
  return answer(version, 11060);
}
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) {
  return answer(bytes, size_t{1} << 33);
}
CUresult cuDeviceGetCount(int* count) {
  return answer(count, 2);
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  return answer(device, ordinal);
}
CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) {
  return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext) {
  return CUDA_SUCCESS;
}
CUresult cuStreamSynchronize(CUstream) {
  return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult, const char** text) {
  return answer(text, "fake failure");
}

CUresult cuDeviceGetName(char* name, int length, CUdevice) {
  std::strncpy(name, "Fake GPU", length);
  return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice) {
  if (attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_MODE) return answer(value, 3);
  if (attribute == 133) return answer(value, 0);
  return answer(value, attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? 6 : 1);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* text, unsigned, CUjit_option*, void**) {
  if (std::strstr(static_cast<const char*>(text), ".version 8.") != nullptr) {
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
  }
  return answer(module, new CUmod_st);
}

CUresult cuModuleUnload(CUmodule module) {
  delete module;
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  module->entry = name;
  return answer(function, reinterpret_cast<CUfunction>(module));
}

CUresult cuModuleGetGlobal(CUdeviceptr* address, size_t*, CUmodule module, const char* name) {
  const bool deadline = std::strstr(name, "deadline") != nullptr;
  const void* variable = deadline ? static_cast<void*>(&module->deadline) : &module->expired;
  return answer(address, reinterpret_cast<CUdeviceptr>(variable));
}

CUresult cuMemAlloc(CUdeviceptr* address, size_t size) {
  return answer(address, reinterpret_cast<CUdeviceptr>(std::malloc(size)));
}

CUresult cuMemFree(CUdeviceptr address) {
  std::free(host_pointer(address));
  return CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t size) {
  std::memcpy(host_pointer(to), from, size);
  return CUDA_SUCCESS;
}

CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, size_t size) {
  std::memcpy(to, host_pointer(from), size);
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned, unsigned, unsigned, unsigned, unsigned,
                        unsigned, unsigned, CUstream, void** parameters, void**) {
  auto* const module = reinterpret_cast<CUmodule>(function);
  if (module->entry == "misaligns") return CUDA_ERROR_MISALIGNED_ADDRESS;
  if (module->entry == "crashes") std::_Exit(1);
  if (module->entry == "dawdles") std::this_thread::sleep_for(std::chrono::seconds(30));
  if (module->entry == "spins") module->expired[2] = static_cast<std::uint32_t>(module->deadline);
  ++**static_cast<std::uint8_t**>(parameters[0]);
  return CUDA_SUCCESS;
}

// NOLINTEND(readability-identifier-naming, performance-no-int-to-ptr)
