// The GPU worker: serves launches until one fails. Its standard input is the socket to its parent,
// and its standard output starts as the memory that they share.

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <thread>

#include "gpu/channel.h"
#include "gpu/shared_memory.h"
#include "gpu/worker/context.h"
#include "launch/phases.h"

namespace atomcheck::gpu {
namespace {

Ending ending_of(CUresult result) {
  switch (result) {
    case CUDA_ERROR_MISALIGNED_ADDRESS: return Ending::misaligned;
    case CUDA_ERROR_ILLEGAL_ADDRESS:
    case CUDA_ERROR_INVALID_ADDRESS_SPACE: return Ending::out_of_bounds;
    case CUDA_ERROR_ASSERT: return Ending::assertion;
    case CUDA_ERROR_ILLEGAL_INSTRUCTION:
    case CUDA_ERROR_LAUNCH_FAILED: return Ending::trap;
    default: return Ending::inconclusive;
  }
}

// However the parent goes, and whatever the GPU is busy with, no worker stays behind.
void leave_with_parent() {
  pollfd hang_up{.fd = STDIN_FILENO, .events = POLLRDHUP};
  TEMP_FAILURE_RETRY(poll(&hang_up, 1, -1));
  std::_Exit(0);
}

// A subject's printf and assert would land in the middle of the report.
void silence_output() {
  const int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
}

void serve(const Channel& channel, const SharedMemory& memory, Context& context) {
  Launch launch;
  while (launch.outcome.ending == Ending::completed) {
    Kernel kernel;
    Order order;
    request(receiving(channel), kernel, order);
    try {
      launch = context.run(kernel, order, memory.first(order.arena_bytes));
    } catch (const DriverError& error) {
      const std::string detail = std::string("the GPU reported: ") + error.what();
      launch = {{ending_of(error.result()), launch::in_phase(context.phase(), detail)}};
    }
    reply(sending(channel), launch);
  }
}

void work(int ordinal) {
  const Channel channel(STDIN_FILENO);
  const SharedMemory memory{Descriptor(dup(STDOUT_FILENO))};
  silence_output();
  std::optional<Context> context;
  std::string problem;
  try {
    context.emplace(ordinal);
  } catch (const DriverError& error) {
    problem = error.what();
  }
  const DeviceInfo info = context ? context->info() : DeviceInfo();
  greeting(sending(channel), problem, info);
  if (context) serve(channel, memory, *context);
}

}  // namespace
}  // namespace atomcheck::gpu

int main(int argc, char** argv) try {
  if (argc != 2) return 2;
  std::thread(atomcheck::gpu::leave_with_parent).detach();
  atomcheck::gpu::work(std::stoi(argv[1]));
  return 0;
} catch (const std::exception&) {
  // The parent sees the socket close, and reports that.
  return 1;
}
