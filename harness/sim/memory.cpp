#include "sim/memory.h"

#include <fmt/format.h>

#include <algorithm>

#include "sim/code.h"
#include "support/rounding.h"

namespace atomcheck::sim {
namespace {

constexpr bool fits(std::uint64_t position, unsigned size, std::uint64_t bytes) {
  return position < bytes && size <= bytes - position;
}

// How far `pointer` lies outside the `bytes` from `start`.
constexpr std::uint64_t distance(Pointer pointer, Pointer start, std::uint64_t bytes) {
  if (pointer.space != start.space) return ~std::uint64_t{0};
  if (pointer.address < start.address) return start.address - pointer.address;
  const std::uint64_t position = pointer.address - start.address;
  return position < bytes ? 0 : position - bytes + 1;
}

// Further than this from everything, an address is no longer a slip of an index.
constexpr std::uint64_t wild_distance = std::uint64_t{1} << 36;

// Neither half of it is an address by itself.
constexpr std::uint64_t usual_arena_address = 0x7b00'4000'0000;

constexpr std::uint64_t high_bits_of_chosen_address = 0x7b02'0000'0000;
static_assert(high_bits_of_chosen_address + 2 * max_gap_bytes < ir::global_variables_base);

std::uint64_t arena_address_for(const launch::Image& image) {
  if (!image.address) return usual_arena_address;
  return high_bits_of_chosen_address + *image.address - atomcheck_guard_bytes -
         image.allocations.front().window;
}

}  // namespace

Memory::Memory(const ir::Program& program)
    : program_(program), local_stride_(round_up(program.local_bytes, granule_bytes)) {
  for (const ir::Variable& variable : program.variables) {
    Region region{
        variable.name, {variable.space, variable.address}, variable.size, variable.address};
    if (variable.space == ir::Space::global) {
      region.position = global_bytes_ + variable.address % granule_bytes;
      global_bytes_ = round_up(region.position + variable.size, page_bytes);
    }
    regions_.push_back(region);
  }
  const std::uint64_t dynamic = program.dynamic_shared_address;
  regions_.push_back({"dynamic shared memory", {ir::Space::shared, dynamic}, 0, dynamic});

  for (const Region& region : regions_) {
    const bool is_window = region.name.find(launch::shared_window_name) != std::string::npos;
    if (is_window && region.start.space == ir::Space::shared) shared_window_ = &region;
  }
}

std::uint64_t Memory::shared_bytes_per_block(const launch::Image& image) const {
  return round_up(program_.dynamic_shared_address + image.dynamic_shared_bytes, granule_bytes);
}

std::uint64_t Memory::bytes_needed(const launch::Image& image) const {
  const std::uint64_t per_block =
      shared_bytes_per_block(image) + image.threads_per_block * local_stride_;
  return global_bytes_ + image.blocks * per_block;
}

void Memory::reset(const launch::Image& image, std::vector<std::uint8_t>& arena) {
  arena = image.arena;
  arena_ = &arena;
  arena_address_ = arena_address_for(image);
  gap_ = image.gap;
  gap_granules_.clear();
  if (image.phase != launch::Phase::verify) reset_globals();
  regions_.back().size = image.dynamic_shared_bytes;
  shared_stride_ = shared_bytes_per_block(image);
  shared_.assign(image.blocks * shared_stride_, garbage_byte);
  local_.assign(local_stride_ * image.blocks * image.threads_per_block, garbage_byte);

  windows_.assign(image.blocks, {});
  for (const launch::Allocation& allocation : image.allocations) {
    for (std::uint32_t index = 0; index < allocation.blocks; ++index) {
      const std::uint32_t block = allocation.first_block + index;
      if (image.space == Space::global) {
        const Pointer start{ir::Space::global, arena_address_ + allocation.window};
        windows_[block] = {start, &arena[allocation.window], allocation.window_bytes,
                           allocation.size};
      } else if (shared_window_ != nullptr && allocation.window_bytes <= shared_window_->size) {
        std::uint8_t* const data = &shared_[block * shared_stride_ + shared_window_->position];
        windows_[block] = {shared_window_->start, data, allocation.window_bytes, allocation.size};
      }
    }
  }
}

Place Memory::in_gap(const Window& window, Pointer pointer) {
  const std::int64_t offset = window.offset_of(pointer);
  return {.pointer = pointer,
          .granule = gap_granules_[offset - offset % std::int64_t{granule_bytes}].data(),
          .in_window = true,
          .offset = offset};
}

std::vector<GuardChange> Memory::gap_changes() const {
  std::vector<GuardChange> changes;
  for (const auto& [offset, bytes] : gap_granules_) {
    for (unsigned byte = 0; byte < granule_bytes; ++byte) {
      if (bytes[byte] != 0) changes.push_back({offset + byte, 0, bytes[byte]});
    }
  }
  return changes;
}

void Memory::reset_globals() {
  if (globals_.size() != global_bytes_) {
    globals_.resize(global_bytes_);
    page_is_saved_.resize(global_bytes_ / page_bytes);
    for (std::size_t index = 0; index < program_.variables.size(); ++index) {
      const ir::Variable& variable = program_.variables[index];
      if (variable.space != ir::Space::global) continue;
      std::ranges::copy(variable.initial, globals_.data() + regions_[index].position);
    }
  }
  for (const SavedPage& page : saved_pages_) {
    std::ranges::copy(page.bytes, &globals_[page.index * page_bytes]);
    page_is_saved_[page.index] = false;
  }
  saved_pages_.clear();
}

void Memory::keep_variables() {
  for (const SavedPage& page : saved_pages_) page_is_saved_[page.index] = false;
  saved_pages_.clear();
}

void Memory::save_page(const Place& place) {
  if (place.pointer.address - arena_address_ < arena_->size()) return;
  const auto index = static_cast<std::size_t>(place.granule - globals_.data()) / page_bytes;
  if (page_is_saved_[index]) return;
  page_is_saved_[index] = true;
  SavedPage& page = saved_pages_.emplace_back();
  page.index = index;
  std::copy_n(&globals_[index * page_bytes], page_bytes, page.bytes.begin());
}

std::uint8_t* Memory::granule_outside_window(const Accessor& who, Pointer pointer, unsigned size) {
  const std::uint64_t granule = pointer.address & ~(granule_bytes - 1);
  if (pointer.space == ir::Space::local) {
    if (!fits(pointer.address, size, program_.local_bytes)) return nullptr;
    return &local_[who.thread * local_stride_ + granule];
  }
  const bool is_global = pointer.space == ir::Space::global;
  if (is_global && fits(granule - arena_address_, granule_bytes, arena_->size())) {
    return who.in_call ? nullptr : &(*arena_)[granule - arena_address_];
  }
  for (const Region& region : regions_) {
    if (region.start.space != pointer.space) continue;
    if (!fits(pointer.address - region.start.address, size, region.size)) continue;
    if (who.in_call && &region == shared_window_) return nullptr;
    std::uint8_t* const bytes = is_global ? globals_.data() : &shared_[who.block * shared_stride_];
    return bytes + (region.position + granule - region.start.address);
  }
  return nullptr;
}

const Memory::Region* Memory::region_nearer_than_allocation(std::uint32_t block,
                                                            Pointer pointer) const {
  const Window& window = windows_[block];
  std::uint64_t least =
      std::min(distance(pointer, window.start, window.bytes + gap_.bytes), wild_distance);
  const Region* nearest = nullptr;
  for (const Region& region : regions_) {
    const std::uint64_t away = distance(pointer, region.start, region.size);
    // Dynamic shared memory is there whether or not the subject uses it, so it explains no miss.
    const bool is_unlikely = &region == &regions_.back() && away > granule_bytes;
    if (&region == shared_window_ || is_unlikely || away >= least) continue;
    least = away;
    nearest = &region;
  }
  return nearest;
}

NamedAddress Memory::name(std::uint32_t block, Pointer pointer) const {
  const Region* region = region_nearer_than_allocation(block, pointer);
  if (region == nullptr) return {"", windows_[block].offset_of(pointer)};
  return {region->name, static_cast<std::int64_t>(pointer.address - region->start.address)};
}

std::string Memory::describe(std::uint32_t block, Pointer pointer) const {
  if (pointer.space == ir::Space::local) {
    return fmt::format("offset {} of the thread's {} bytes of local memory", pointer.address,
                       program_.local_bytes);
  }
  const std::int64_t offset = name(block, pointer).offset;
  if (const Region* region = region_nearer_than_allocation(block, pointer)) {
    return fmt::format("offset {} of {} ({} bytes)", offset, region->name, region->size);
  }
  const Window& window = windows_[block];
  if (window.bytes != 0 &&
      distance(pointer, window.start, window.bytes + gap_.bytes) < wild_distance) {
    return fmt::format("offset {} of the {}-byte allocation", offset,
                       window.allocation_bytes + gap_.bytes);
  }
  if (pointer.space == ir::Space::shared) {
    return fmt::format("shared address {:#x}", pointer.address);
  }
  const bool is_shared = resolve(ir::Space::generic, pointer.address).space == ir::Space::shared;
  return fmt::format("global address {:#x}{}", pointer.address,
                     is_shared ? " (a pointer to shared memory)" : "");
}

}  // namespace atomcheck::sim
