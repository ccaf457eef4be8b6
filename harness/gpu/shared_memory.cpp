#include "gpu/shared_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <stdexcept>
#include <string>

#include "support/error.h"

namespace atomcheck::gpu {
namespace {

// More than the arena of the largest case.
constexpr std::size_t capacity = std::size_t{1} << 31;

Descriptor new_file() {
  Descriptor file(memfd_create("atomcheck-arena", MFD_CLOEXEC));
  if (ftruncate(file.get(), capacity) != 0) {
    throw UserError(std::string("cannot make 2 GiB of shared memory for the worker: ") +
                    std::strerror(errno));
  }
  return file;
}

}  // namespace

SharedMemory::SharedMemory() : SharedMemory(new_file()) {}

SharedMemory::SharedMemory(Descriptor file)
    : file_(std::move(file)),
      address_(mmap(nullptr, capacity, PROT_READ | PROT_WRITE, MAP_SHARED, file_.get(), 0)) {
  if (address_ == MAP_FAILED) {
    throw UserError(std::string("cannot map 2 GiB of shared memory for the worker: ") +
                    std::strerror(errno));
  }
}

SharedMemory::~SharedMemory() {
  munmap(address_, capacity);
}

std::span<std::uint8_t> SharedMemory::first(std::size_t bytes) const {
  if (bytes > capacity) throw std::length_error("the launch is too large for the GPU worker");
  return {static_cast<std::uint8_t*>(address_), bytes};
}

}  // namespace atomcheck::gpu
