// The arena of an implicit case, as one thread of a kernel sees it. Thread i of the launch attends
// to call i, counted cell by cell; those past the last call attend to the slots that stay idle.
#pragma once

#include "launch/abi.h"
#include "launch/implicit_abi.h"

namespace atomcheck::gpu {

struct ArenaView {
  __device__ explicit ArenaView(unsigned char* start) : arena(start) {}

  template <typename Item>
  __device__ Item* at(std::uint32_t offset) const {
    return reinterpret_cast<Item*>(arena + offset);
  }

  __device__ bool has_call() const { return call < header.placement.calls(); }
  __device__ bool has_slot() const { return round < first_block.atomcheck_rounds; }

  __device__ AtomcheckSlot& slot() const {
    const AtomcheckBlock& block = at<AtomcheckBlock>(0)[thread / header.threads_per_block];
    const std::uint32_t in_block = thread % header.threads_per_block;
    return at<AtomcheckSlot>(block.atomcheck_slots)[round * header.threads_per_block + in_block];
  }

  // The operand, and then the expected value.
  __device__ const Bits* arguments() const {
    return at<Bits>(header.arguments) + 2 * header.placement.arguments_of(cell, position);
  }

  __device__ std::uint32_t offset_in_window(std::uint32_t of_cell) const {
    return header.first_cell + of_cell * (header.format.width / 8);
  }

  __device__ Bits value_in(std::uint32_t window) const {
    const std::uint32_t offset = window + offset_in_window(cell);
    switch (header.format.width) {
      case 8: return *at<std::uint8_t>(offset);
      case 16: return *at<std::uint16_t>(offset);
      case 32: return *at<std::uint32_t>(offset);
      default: return *at<Bits>(offset);
    }
  }

  unsigned char* const arena;
  const AtomcheckBlock first_block = *at<AtomcheckBlock>(0);
  launch::ImplicitHeader& header = at<launch::ImplicitHeader>(first_block.atomcheck_slots)[-1];
  const std::uint32_t call = blockIdx.x * blockDim.x + threadIdx.x;
  const std::uint32_t cell = call / header.placement.calls_per_cell;
  const std::uint32_t position = call % header.placement.calls_per_cell;
  const std::uint32_t turn = has_call() ? header.placement.turn_of(cell, position) : call;
  const std::uint32_t thread = turn % header.threads;
  const std::uint32_t round = turn / header.threads;
};

}  // namespace atomcheck::gpu
