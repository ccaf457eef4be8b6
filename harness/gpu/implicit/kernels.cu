// The kernels that run before and after the probe of an implicit case.

#include "gpu/implicit/arena_view.cuh"
#include "gpu/implicit/chain.cuh"
#include "gpu/implicit/plain_math.h"

namespace atomcheck::gpu {
namespace {

// The guards, and the elements around the cells.
__device__ bool margins_are_untouched(const ArenaView& view) {
  const auto* const window = view.at<std::uint8_t>(view.first_block.atomcheck_window);
  const auto* const original = view.at<std::uint8_t>(view.header.original);
  const auto are_equal = [&](std::uint32_t begin, std::uint32_t end) {
    const std::uint32_t offset = begin + view.call;
    return end - begin <= blockDim.x && (offset >= end || window[offset] == original[offset]);
  };
  return are_equal(0, view.offset_in_window(0)) &&
         are_equal(view.offset_in_window(view.header.placement.cells),
                   view.first_block.atomcheck_window_bytes);
}

__device__ ChainCall read_call(const ArenaView& view, bool& doubt) {
  const PlainMath math(view.header.format, doubt);
  const AtomcheckSlot slot = view.slot();
  doubt |= slot.atomcheck_state != atomcheck_done || slot.atomcheck_value > math.mask();
  if (view.header.finals != 0) return {};
  const Bits* const arguments = view.arguments();
  const bool is_timed = view.first_block.atomcheck_ticket != 0;
  return {slot.atomcheck_value,
          math.apply(view.header.op, slot.atomcheck_value, arguments[0], arguments[1]), view.thread,
          is_timed ? slot.atomcheck_start : 0, is_timed ? slot.atomcheck_end : 0};
}

}  // namespace

extern "C" __global__ void atomcheck_write_calls(unsigned char* arena) {
  const ArenaView view(arena);
  if (!view.has_slot()) return;
  AtomcheckSlot slot{};
  if (view.has_call()) {
    const std::uint32_t in_view =
        view.offset_in_window(view.cell) - view.first_block.atomcheck_view;
    slot = {view.arguments()[0], view.arguments()[1],
            static_cast<int>(in_view / (view.header.format.width / 8)), atomcheck_subject};
  }
  view.slot() = slot;
}

extern "C" __global__ void atomcheck_check_history(unsigned char* arena) {
  __shared__ Chains chains;
  const ArenaView view(arena);
  launch::ImplicitHeader& header = view.header;
  bool doubt = !margins_are_untouched(view);
  ChainCall own{};
  Bits initial = 0;
  Bits final = 0;
  if (view.has_call()) {
    own = read_call(view, doubt);
    initial = view.value_in(header.original);
    final = view.value_in(view.first_block.atomcheck_window);
  }

  bool is_missed_if_lost = true;
  if (header.finals == 0) {
    doubt |= !chains.confirm(own, header.placement.calls_per_cell, initial, final);
    is_missed_if_lost = own.changes() || !view.has_call();
  } else if (view.has_call()) {
    doubt |= final != view.at<Bits>(header.finals)[header.placement.plan_of(view.cell)];
  }

  const bool is_clear = __syncthreads_and(!doubt);
  const bool is_sensitive = __syncthreads_and(is_missed_if_lost);
  if (threadIdx.x != 0) return;
  if (is_clear) atomicAdd(&header.cleared_blocks, 1);
  if (!is_sensitive) atomicOr(&header.is_insensitive, 1);
}

}  // namespace atomcheck::gpu
