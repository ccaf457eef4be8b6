#include "launch/implicit.h"

#include "launch/arena.h"
#include "launch/implicit_abi.h"
#include "launch/pack.h"
#include "support/rounding.h"

namespace atomcheck::launch {
namespace {

// Returns the offset of the copy.
template <typename Item>
std::uint32_t append_table(std::vector<std::uint8_t>& arena, const std::vector<Item>& items) {
  const auto offset = static_cast<std::uint32_t>(arena.size());
  arena.resize(padded(offset + items.size() * sizeof(Item)));
  std::memcpy(arena.data() + offset, items.data(), items.size() * sizeof(Item));
  return offset;
}

}  // namespace

Image pack(const ImplicitCase& input, const Semantics& semantics, const PlanFinals& finals) {
  const Case& frame = input.frame;
  const Case* const only = &frame;
  Image image = pack({&only, 1}, semantics, Clock::tickets);
  Allocation& allocation = image.allocations.front();
  std::vector<std::uint8_t>& arena = image.arena;
  const std::uint32_t slots = input.threads() * input.rounds();

  const std::vector<ImplicitHeader> header{
      {.placement = input.placement,
       .format = NumberFormat::of(semantics.format),
       .op = semantics.op,
       .threads_per_block = frame.threads_per_block,
       .threads = input.threads(),
       .first_cell = atomcheck_guard_bytes + offset_of(frame, semantics.format, input.first_cell),
       .original = append_table(arena, std::vector(arena.begin() + allocation.window, arena.end())),
       .arguments = append_table(arena, input.arguments),
       .finals = semantics.returns == Returns::none ? append_table(arena, finals.values) : 0,
       .is_insensitive = finals.are_sensitive ? 0U : 1U}};
  append_table(arena, header);
  image.implicit = {ceil_div(slots, implicit_kernel_threads), slots * sizeof(AtomcheckSlot)};

  allocation.rounds = input.rounds();
  allocation.slots = static_cast<std::uint32_t>(arena.size());
  const SlotLayout layout(frame, allocation, image);
  for (std::uint32_t block = 0; block < frame.blocks; ++block) {
    auto entry = read_at<AtomcheckBlock>(arena, block * sizeof(AtomcheckBlock));
    entry.atomcheck_slots = layout.slot(block, 0, 0);
    entry.atomcheck_rounds = allocation.rounds;
    write_at(arena, block * sizeof(AtomcheckBlock), entry);
  }
  return image;
}

}  // namespace atomcheck::launch
