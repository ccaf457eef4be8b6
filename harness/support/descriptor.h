// An owned file descriptor.
#pragma once

#include <utility>

namespace atomcheck {

class Descriptor {
 public:
  // The reading end, then the writing end.
  static std::pair<Descriptor, Descriptor> pipe();
  static std::pair<Descriptor, Descriptor> socket_pair();

  explicit Descriptor(int number) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  ~Descriptor() { close(); }

  int get() const { return number_; }
  void close();

 private:
  int number_;
};

}  // namespace atomcheck
