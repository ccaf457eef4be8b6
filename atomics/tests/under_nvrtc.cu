// Compiles a kernel that uses each level with NVRTC, under the options that it is given.
#include <nvrtc.h>

#include <cstdio>
#include <string>

constexpr const char* source = R"(
#include <atomcheck/atomics.cuh>

extern "C" __global__ void kernel(__half* halves, float* floats, unsigned char* bytes) {
  halves[1] = atomcheck::fetch_max(halves, halves[1]);
  bytes[1] = atomcheck::warp::fetch_mul(bytes, bytes[1]);
  atomcheck::warp::reduce_add(halves, halves[2]);
  floats[1] = atomcheck::block::fetch_mul(floats, floats[1]);
})";

int main(int argc, char** argv) {
  nvrtcProgram program = nullptr;
  if (nvrtcCreateProgram(&program, source, "kernel.cu", 0, nullptr, nullptr) != NVRTC_SUCCESS)
    return 1;
  const nvrtcResult result = nvrtcCompileProgram(program, argc - 1, argv + 1);
  std::size_t size = 0;
  nvrtcGetProgramLogSize(program, &size);
  std::string log(size, '\0');
  nvrtcGetProgramLog(program, log.data());
  std::puts(log.c_str());
  return result == NVRTC_SUCCESS ? 0 : 1;
}
