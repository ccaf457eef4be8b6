// The fixed parts of a reproducer, as format strings.
#pragma once

#include <string_view>

namespace atomcheck::reproduce {

inline constexpr std::string_view program_text = R"({comment}//
//   {command}
//
// It exits with 1 if the fault shows, with 0 if it does not, and with 2 if the GPU cannot run it.
#include <cassert>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>
{includes}
namespace reproducer {{
{test}
using Clock = std::chrono::steady_clock;

// A trap in one kernel ends all the others.
__global__ void stop_kernel() {{ __trap(); }}

std::string try_once(cudaStream_t beside) {{
  launch();
  if (const cudaError_t refusal = cudaGetLastError()) return cudaGetErrorString(refusal);
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(2);
  while (cudaStreamQuery(0) == cudaErrorNotReady) {{
    if (Clock::now() < deadline) continue;
    stop_kernel<<<1, 1, 0, beside>>>();
    return "a hang: the kernel still runs after 2 s";
  }}
  cudaGetLastError();
  const cudaError_t error = cudaStreamSynchronize(0);
  return error == cudaSuccess ? outcome() : cudaGetErrorString(error);
}}

int run() {{
  cudaStream_t beside;
  cudaFuncAttributes loaded;
  if (cudaFuncGetAttributes(&loaded, test_kernel) || cudaFuncGetAttributes(&loaded, stop_kernel) ||
      cudaStreamCreateWithFlags(&beside, cudaStreamNonBlocking)) {{
    std::printf("cannot run: %s\n", cudaGetErrorString(cudaGetLastError()));
    return 2;
  }}
  const Clock::time_point end = Clock::now() + std::chrono::seconds(2);
  std::string observed;
  bool is_right = true;
  for (int tries = 0; is_right && tries < {tries} && (tries == 0 || Clock::now() < end); ++tries) {{
    observed = try_once(beside);
    is_right = {is_right};
  }}
  std::printf("expected: %s\nobserved: %s\n", "{expected}", observed.c_str());
  return is_right ? 0 : 1;
}}

}}  // namespace reproducer

// The runtime's own clean-up would wait for a kernel that hangs.
int main() {{
  const int status = reproducer::run();
  std::fflush(stdout);
  std::_Exit(status);
}}
)";

inline constexpr std::string_view calls_text = R"(
using TestCell = {type};
using TestOperand = {operand_type};

// Values are bits, the low word first. A plain call is other code that reads and writes its own cell.
struct TestCall {{
  unsigned first_thread, last_thread, round;
  long long index;
  bool plain;
  alignas(16) unsigned long long operand[2], expected[2];
}};
__device__ const TestCall test_calls[] = {{
{rows}}};

// The {size} bytes of the allocation start at memory[{guard}].
struct TestState {{
  alignas(16) unsigned char memory[{guarded_size}];
  unsigned char returned[{row_count}][16];
}};
__device__ TestState test_state;
{keep}
__global__ void test_kernel(unsigned char* memory) {{
{enter_shared}  TestCell* const cells = reinterpret_cast<TestCell*>(memory + {view});
  const unsigned thread = {thread};
  for (unsigned round = 0; round < {rounds}; ++round) {{
    int row = -1;
    for (int at = 0; at < {row_count}; ++at) {{
      const TestCall& it = test_calls[at];
      if (it.round == round && it.first_thread <= thread && thread <= it.last_thread) row = at;
    }}
    if (row < 0) continue;
    TestCall given = test_calls[row];
{bystander}    TestOperand& operand = *reinterpret_cast<TestOperand*>(given.operand);
{expected}    {call};
  }}
{leave_shared}}}

void launch() {{
  const unsigned char initial[] = {{{initial}}};
  TestState start = {{}};
  std::memset(start.memory, {guard_value:#x}, sizeof start.memory);
  std::memcpy(start.memory + {guard}, initial, sizeof initial);
  void* state = nullptr;
  cudaGetSymbolAddress(&state, test_state);
  cudaMemcpy(state, &start, sizeof start, cudaMemcpyHostToDevice);
{setup}  test_kernel<<<{shape}>>>(static_cast<unsigned char*>(state));
}}
{outcome})";

inline constexpr std::string_view thread_in_row_text = "blockIdx.x * blockDim.x + threadIdx.x";
inline constexpr std::string_view thread_in_grid_text =
    R"(threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * (threadIdx.z +
      blockDim.z * (blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)))))";

inline constexpr std::string_view scenario_text = R"(
__global__ void test_kernel() {{ {call}; }}

void launch() {{
{setup}  test_kernel<<<{shape}>>>();
{verify}}}
{outcome})";

inline constexpr std::string_view keep_text = R"(
// A number is converted to the cell's type; a class of the cell's size keeps its bits.
template <typename Result>
__device__ void keep(unsigned char* to, const Result& result) {
  if constexpr (std::is_class<Result>::value && sizeof(Result) == sizeof(TestCell)) {
    memcpy(to, &result, sizeof result);
  } else {
    const TestCell cell = static_cast<TestCell>(result);
    memcpy(to, &cell, sizeof cell);
  }
}
)";

inline constexpr std::string_view bystander_text = R"(    if (given.plain) {{
      volatile {bits}* const own = reinterpret_cast<{bits}*>(cells + given.index);
      const {bits} seen = *own;
      *own = *reinterpret_cast<{bits}*>(given.operand);
      memcpy(test_state.returned[row], &seen, sizeof seen);
      continue;
    }}
)";

inline constexpr std::string_view enter_shared_text =
    R"(  __shared__ __align__(16) unsigned char in_shared[sizeof test_state.memory];
  if (threadIdx.x + threadIdx.y + threadIdx.z == 0) memcpy(in_shared, memory, sizeof in_shared);
  memory = in_shared;
  __syncthreads();
)";

inline constexpr std::string_view leave_shared_text = R"(  __syncthreads();
  if (thread == 0) memcpy(test_state.memory, in_shared, sizeof in_shared);
)";

inline constexpr std::string_view values_text = R"(
std::string hex(const unsigned char* bytes) {{
  char text[40] = "0x";
  for (int at = 0; at < {bytes}; ++at) std::snprintf(text + 2 + 2 * at, 3, "%02x", bytes[{last} - at]);
{nan}  return text;
}}

std::string outcome() {{
  TestState after;
  cudaMemcpyFromSymbol(&after, test_state, sizeof after);
  return {shown};
}}
)";

inline constexpr std::string_view ending_text = R"(
std::string outcome() { return "the kernel ends"; }
)";

}  // namespace atomcheck::reproduce
