// What the generators need to know about a subject, and about the engine that will run it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "model/case.h"
#include "model/semantics.h"

namespace atomcheck::generate {

inline constexpr std::uint64_t max_int_elements = (std::uint64_t{1} << 31) - 1;

struct Domain {
  Semantics semantics;
  Space space = Space::global;
  std::uint32_t block_size = 0;  // the only one allowed; 0 for any
  bool lock_step = false;        // lanes of one warp cannot overtake each other
  bool has_witness = false;      // the engine reports an order, so histories may cycle freely
  std::uint32_t crowd = 64;      // the most threads worth putting on one cell
  std::uint32_t max_threads = 512;
  std::vector<Bits> constants;                    // that the compiled code compares with
  bool takes_index = false;                       // the call works out its own address
  std::uint64_t max_elements = max_int_elements;  // that the call can be told of
  bool takes_axes = false;      // the probe finds its place in a launch of two or three dimensions
  bool reads_position = false;  // the call reads threadIdx, blockIdx or their sizes
  bool is_sparse = true;        // the engine can leave gaps of any length, and choose addresses
  bool tries_unusual_shapes = true;
  std::optional<Case> scenario;  // the only case that a scenario has
};

// A GPU reports no order, and has room for many more threads.
inline Domain on_hardware(Domain domain) {
  domain.has_witness = false;
  domain.is_sparse = false;
  Semantics& semantics = domain.semantics;
  semantics.reference_may_differ = semantics.reference && !semantics.reference->is_exact;
  domain.crowd = 1024;
  domain.max_threads = max_threads / 4;
  return domain;
}

constexpr bool allows_many_blocks(const Domain& domain) {
  return domain.space == Space::global && domain.semantics.scope != Scope::block;
}

}  // namespace atomcheck::generate
