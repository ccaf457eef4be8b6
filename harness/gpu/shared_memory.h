// The memory through which an arena goes to the worker and back, too large to send at a good speed.
#pragma once

#include <cstdint>
#include <span>

#include "support/descriptor.h"

namespace atomcheck::gpu {

class SharedMemory {
 public:
  // Makes new memory, which is given pages only where it is used.
  SharedMemory();
  // Maps the memory that another process made.
  explicit SharedMemory(Descriptor file);
  ~SharedMemory();
  SharedMemory(const SharedMemory&) = delete;
  SharedMemory& operator=(const SharedMemory&) = delete;

  int descriptor() const { return file_.get(); }
  std::span<std::uint8_t> first(std::size_t bytes) const;

 private:
  Descriptor file_;
  void* address_;
};

}  // namespace atomcheck::gpu
