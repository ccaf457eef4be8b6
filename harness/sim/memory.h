// The machine's bytes, and which of them a thread may touch.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>
#include <vector>

#include "ir/program.h"
#include "launch/abi.h"
#include "launch/image.h"

namespace atomcheck::sim {

// An address in a space that is not generic.
struct Pointer {
  ir::Space space = ir::Space::global;
  std::uint64_t address = 0;

  bool operator==(const Pointer&) const = default;
};

constexpr Pointer resolve(ir::Space space, std::uint64_t address) {
  if (space == ir::Space::global) return {space, address};
  if (space != ir::Space::generic) return {space, static_cast<std::uint32_t>(address)};
  if (address - ir::shared_window < ir::window_size) {
    return {ir::Space::shared, address - ir::shared_window};
  }
  if (address - ir::local_window < ir::window_size) {
    return {ir::Space::local, address - ir::local_window};
  }
  return {ir::Space::global, address};
}

// An aligned access lies within one granule: the eight aligned bytes around it.
inline constexpr std::uint64_t granule_bytes = 8;

// Where an access lands.
struct Place {
  Pointer pointer;
  std::uint8_t* granule = nullptr;  // null if it is out of bounds
  bool in_window = false;
  bool in_guard = false;    // in the window, but not wholly in the allocation
  std::int64_t offset = 0;  // from the allocation's start, gap left out, if it is in the window

  unsigned shift() const { return 8 * (pointer.address % granule_bytes); }

  std::uint64_t read_granule() const {
    std::uint64_t bits = 0;
    std::memcpy(&bits, granule, sizeof bits);
    return bits;
  }
};

struct Accessor {
  std::uint32_t thread = 0;
  std::uint32_t block = 0;
  bool in_call = false;
};

// An address as a user would name it.
struct NamedAddress {
  std::string variable;  // empty for the case's allocation
  std::int64_t offset = 0;
};

class Memory {
 public:
  explicit Memory(const ir::Program& program);

  std::uint64_t bytes_needed(const launch::Image& image) const;

  // Starts afresh, with `arena` as the launch's copy of the image's. A launch of verify finds the
  // global variables as the last launch left them.
  void reset(const launch::Image& image, std::vector<std::uint8_t>& arena);

  // From now on, every run starts with the global variables as they are now.
  void keep_variables();

  Place locate(const Accessor& who, Pointer pointer, unsigned size) {
    const Window& window = windows_[who.block];
    std::uint64_t position = pointer.address - window.start.address;
    if (pointer.space != window.start.space || position >= window.bytes + gap_.bytes) {
      return {pointer, granule_outside_window(who, pointer, size)};
    }
    if (gap_.bytes != 0 && position >= gap_.at + atomcheck_guard_bytes) {
      if (position < gap_.at + atomcheck_guard_bytes + gap_.bytes) return in_gap(window, pointer);
      position -= gap_.bytes;
    }
    const auto offset = static_cast<std::int64_t>(position - atomcheck_guard_bytes);
    return {.pointer = pointer,
            .granule = window.data + (position & ~(granule_bytes - 1)),
            .in_window = true,
            .in_guard = offset < 0 || offset + size > window.allocation_bytes,
            .offset = offset};
  }

  void write_granule(const Place& place, std::uint64_t bits) {
    if (place.pointer.space == ir::Space::global && !place.in_window) save_page(place);
    std::memcpy(place.granule, &bits, sizeof bits);
  }

  std::uint64_t arena_address() const { return arena_address_; }

  // The bytes of the gap that are no longer zero.
  std::vector<GuardChange> gap_changes() const;

  NamedAddress name(std::uint32_t block, Pointer pointer) const;

  // "offset 4 of the 6-byte allocation", or the like.
  std::string describe(std::uint32_t block, Pointer pointer) const;

 private:
  struct Window {
    Pointer start;
    std::uint8_t* data = nullptr;
    std::uint32_t bytes = 0;
    std::uint32_t allocation_bytes = 0;

    std::int64_t offset_of(Pointer pointer) const;
  };

  // A variable, or dynamic shared memory.
  struct Region {
    std::string name;
    Pointer start;
    std::uint64_t size = 0;
    std::uint64_t position = 0;  // in globals_, or in a block's part of shared_
  };

  static constexpr std::size_t page_bytes = 256;
  struct SavedPage {
    std::size_t index;
    std::array<std::uint8_t, page_bytes> bytes;
  };

  Place in_gap(const Window& window, Pointer pointer);
  void reset_globals();
  void save_page(const Place& place);
  std::uint64_t shared_bytes_per_block(const launch::Image& image) const;
  std::uint8_t* granule_outside_window(const Accessor& who, Pointer pointer, unsigned size);
  const Region* region_nearer_than_allocation(std::uint32_t block, Pointer pointer) const;

  const ir::Program& program_;
  std::vector<Region> regions_;  // the variables in their order, then dynamic shared memory
  const Region* shared_window_ = nullptr;
  std::uint64_t global_bytes_ = 0;
  std::uint64_t local_stride_ = 0;
  std::uint64_t shared_stride_ = 0;

  std::vector<Window> windows_;  // of each block
  std::vector<std::uint8_t>* arena_ = nullptr;
  std::uint64_t arena_address_ = 0;
  Gap gap_;
  std::map<std::int64_t, std::array<std::uint8_t, granule_bytes>> gap_granules_;  // once touched
  std::vector<std::uint8_t> globals_;
  std::vector<std::uint8_t> shared_;
  std::vector<std::uint8_t> local_;

  // A table of locks may take megabytes, so a reset restores only the pages that a run wrote.
  std::vector<bool> page_is_saved_;
  std::vector<SavedPage> saved_pages_;
};

inline std::int64_t Memory::Window::offset_of(Pointer pointer) const {
  return static_cast<std::int64_t>(pointer.address - start.address - atomcheck_guard_bytes);
}

}  // namespace atomcheck::sim
