// What a thread knows of memory: for each location, the newest write that it can no longer miss.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace atomcheck::sim {

// Writes are numbered from 1, in the order in which they ran.
using WriteNumber = std::uint32_t;

// Locations take a view's entries in turn. Two that share one only make each other's loads fresher.
inline constexpr unsigned view_entries = 32;

struct WriteId {
  WriteNumber number = 0;
  std::uint8_t entry = 0;  // its location's
};

class View {
 public:
  bool knows(WriteId write) const { return newest_[write.entry] >= write.number; }

  void learn(WriteId write) { newest_[write.entry] = std::max(newest_[write.entry], write.number); }
  void learn_all(WriteNumber latest) { newest_.fill(latest); }
  void learn(const View& other) {
    for (unsigned entry = 0; entry < view_entries; ++entry) {
      newest_[entry] = std::max(newest_[entry], other.newest_[entry]);
    }
  }

 private:
  std::array<WriteNumber, view_entries> newest_{};
};

}  // namespace atomcheck::sim
