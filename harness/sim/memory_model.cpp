#include "sim/memory_model.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace atomcheck::sim {
namespace {

// Everybody knows a write after so many more in all, or so many more to its granule.
constexpr WriteNumber remembered_writes = 4096;
constexpr unsigned remembered_in_granule = 32;

constexpr std::size_t most_pending_locations = 1 << 15;

// Clearing a hash table takes as long as it was ever large.
constexpr std::size_t most_kept_buckets = 512;

unsigned first_byte(const Access& access) {
  return static_cast<unsigned>(std::countr_zero(access.mask)) / 8;
}

std::pair<std::uint32_t, const std::uint8_t*> actor_and_location(const Access& access) {
  return {access.actor.id, access.granule + first_byte(access)};
}

}  // namespace

void MemoryModel::Handover::add(const Handover& other) {
  if (other.is_empty) return;
  within_block.learn(other.within_block);
  across_blocks.learn(other.across_blocks);
  is_empty = false;
}

void MemoryModel::Handover::release(const View& known, bool spans_blocks) {
  within_block.learn(known);
  if (spans_blocks) across_blocks.learn(known);
  is_empty = false;
}

void MemoryModel::Handover::acquire(View& known, bool spans_blocks) const {
  if (is_empty) return;
  known.learn(within_block);
  if (spans_blocks) known.learn(across_blocks);
}

void MemoryModel::reset(std::uint32_t actors, std::uint32_t blocks) {
  latest_ = 0;
  known_to_all_ = 0;
  locations_written_ = 0;
  has_releases_ = false;
  if (granules_.bucket_count() > most_kept_buckets) granules_ = decltype(granules_)();
  granules_.clear();
  position_of_actor_.assign(actors, 0);
  actors_in_use_ = 0;
  blocks_.assign(blocks, {});
  sequenced_ = {};
  by_location_.clear();
}

MemoryModel::ActorState& MemoryModel::state_of(Actor actor) {
  std::uint32_t& position = position_of_actor_[actor.id];
  if (position != 0) return actors_[position - 1];
  position = ++actors_in_use_;
  if (actors_.size() < position) return actors_.emplace_back();
  return actors_[position - 1] = {};
}

// Null for a write that everybody knows. So do they all that it released, which is older.
MemoryModel::Write* MemoryModel::recent(WriteNumber number) {
  return number > known_to_all_ ? &writes_[number % remembered_writes] : nullptr;
}

WriteId MemoryModel::next_write(std::uint8_t& entry) {
  if (entry == no_entry) entry = locations_written_++ % view_entries;
  ++latest_;
  if (latest_ - known_to_all_ > remembered_writes) ++known_to_all_;
  if (writes_.size() <= latest_ % remembered_writes) writes_.resize(latest_ + 1);
  return {latest_, entry};
}

bool MemoryModel::is_strong(const Access& access) const {
  return access.ordering.order != ir::Order::weak || weak_accesses_synchronise_;
}

OldVersions MemoryModel::old_versions(const Access& access) {
  OldVersions versions;
  const auto granule = granules_.find(access.granule);
  if (granule == granules_.end()) return versions;
  const View& known = state_of(access.actor).known;
  const Write* write = recent(granule->second.newest);
  for (unsigned age = 0; write != nullptr && age < remembered_in_granule;
       ++age, write = recent(write->previous)) {
    if ((write->mask & access.mask) == 0) continue;
    if (known.knows(write->id)) break;
    const bool overwrites = write->is_store && write->mask == access.mask;
    if (!write->changes && !overwrites) continue;
    versions.newest_first[versions.count++] = {write->before, write->id.number, write->author,
                                               write->changes, overwrites};
    if (versions.count == versions.newest_first.size()) break;
  }
  return versions;
}

void MemoryModel::perform(const Access& access, const Version& version,
                          std::optional<std::uint64_t> written) {
  if (!observation_.handover.is_empty) observation_ = {};
  if (access.kind != AccessKind::store) {
    const auto granule = granules_.find(access.granule);
    if (granule != granules_.end()) read(access, granule->second, version.next);
    if (access.kind != AccessKind::reduction) acquire(access);
  }
  // An atomic that neither changes nor releases anything is, to other threads, no write at all.
  const bool writes = written && (*written != version.bits || access.kind == AccessKind::store ||
                                  would_release(access));
  if (writes) {
    write(access, version, *written);
  } else if (version.next != 0) {
    note_miss(access, version.next);
  }
  if (by_location_.size() > most_pending_locations) {
    by_location_.clear();
    known_to_all_ = latest_;
  }
}

// Learns of the writes that gave the version its bits.
void MemoryModel::read(const Access& access, const Granule& granule, WriteNumber next) {
  View& known = state_of(access.actor).known;
  std::uint64_t unexplained = access.mask & granule.written;
  const Write* write = recent(next == 0 ? granule.newest : recent(next)->previous);
  for (unsigned age = 0; write != nullptr && unexplained != 0;
       ++age, write = recent(write->previous)) {
    if (age == remembered_in_granule) {
      // Rather than search on, take it that the write released everything.
      if (!has_releases_ || !is_strong(access)) return;
      View all;
      all.learn_all(latest_);
      return observation_.handover.release(all, true);
    }
    if ((write->mask & unexplained) == 0) continue;
    unexplained &= ~write->mask;
    known.learn(write->id);
    if (write->releases && is_strong(access)) observe(access, *write);
  }
}

// Takes what the write released, if each of the two accesses has the other's thread in its scope.
void MemoryModel::observe(const Access& access, const Write& write) {
  const bool same_block = write.block == access.actor.block;
  if (!same_block && !(write.spans_blocks && access.ordering.spans_blocks)) return;
  const Handover& released = released_[write.id.number % remembered_writes];
  Handover& taken = observation_.handover;
  taken.is_empty = false;
  taken.across_blocks.learn(released.across_blocks);
  if (write.changed_blocks) taken.within_block.learn(blocks_[access.actor.block].displaced);
  if (same_block) {
    taken.within_block.learn(released.within_block);
  } else if (access.kind != AccessKind::load) {
    blocks_[write.block].displaced.learn(released.within_block);
  }
  observation_.changed_blocks |= write.changed_blocks || !same_block;
}

MemoryModel::Pending& MemoryModel::pending_at(const Access& access) {
  return by_location_[actor_and_location(access)];
}

void MemoryModel::acquire(const Access& access) {
  const Handover& taken = observation_.handover;
  const bool acquires = has_releases_ && ir::acquires(access.ordering.order);
  if (taken.is_empty && !acquires) return;
  ActorState& state = state_of(access.actor);
  Handover& observed_here = pending_at(access).observed;
  state.by_fence.observed.add(taken);
  observed_here.add(taken);
  if (acquires) observed_here.acquire(state.known, access.ordering.spans_blocks);
}

// A write is missed twice at most, so that polling comes to an end.
void MemoryModel::note_miss(const Access& access, WriteNumber missed) {
  ActorState& state = state_of(access.actor);
  const WriteId id = recent(missed)->id;
  (state.missed_once.knows(id) ? state.known : state.missed_once).learn(id);
}

const MemoryModel::Handover* MemoryModel::released_at(const Access& access) const {
  const auto found = by_location_.find(actor_and_location(access));
  return found == by_location_.end() || found->second.released.is_empty ? nullptr
                                                                        : &found->second.released;
}

bool MemoryModel::would_release(const Access& access) {
  if (ir::releases(access.ordering.order)) return true;
  return has_releases_ &&
         (!state_of(access.actor).by_fence.released.is_empty || released_at(access) != nullptr);
}

void MemoryModel::write(const Access& access, const Version& version, std::uint64_t written) {
  const auto [place, is_first] = granules_.try_emplace(access.granule);
  Granule& granule = place->second;
  const WriteId id = next_write(granule.entries[first_byte(access)]);
  if (is_first) granule.first = {version.bits, id.number, access.author};
  granule.written |= access.mask;

  WriteNumber previous = 0;
  if (version.next == 0) {
    previous = std::exchange(granule.newest, id.number);
  } else if (Write* const next = recent(version.next)) {
    previous = std::exchange(next->previous, id.number);
    next->before = written;
    next->changes = true;
  }
  Write& write = writes_[id.number % remembered_writes];
  write = {.id = id,
           .previous = previous,
           .mask = access.mask,
           .before = version.bits,
           .author = access.author,
           .block = access.actor.block,
           .is_store = access.kind == AccessKind::store,
           .changes = written != version.bits,
           .spans_blocks = access.ordering.spans_blocks,
           .changed_blocks = observation_.changed_blocks};
  state_of(access.actor).known.learn(id);
  if (is_strong(access)) attach_release(access, write);
}

// An atomic continues the release sequence that it read from, and a store starts a new one.
void MemoryModel::attach_release(const Access& access, Write& write) {
  if (observation_.handover.is_empty && !would_release(access)) return;
  const ActorState& state = state_of(access.actor);
  if (ir::releases(access.ordering.order)) {
    pending_at(access).released.release(state.known, access.ordering.spans_blocks);
    has_releases_ = true;
  }
  released_.resize(writes_.size());
  Handover& released = released_[write.id.number % remembered_writes];
  released = observation_.handover;
  released.add(state.by_fence.released);
  if (const Handover* const here = released_at(access)) released.add(*here);
  write.releases = true;
}

void MemoryModel::fence(Actor actor, Ordering ordering) {
  ActorState& state = state_of(actor);
  if (ir::acquires(ordering.order)) {
    state.by_fence.observed.acquire(state.known, ordering.spans_blocks);
  }
  if (ordering.order == ir::Order::seq_cst) {
    View& in_block = blocks_[actor.block].sequenced;
    state.known.learn(in_block);
    if (ordering.spans_blocks) {
      state.known.learn(sequenced_);
      sequenced_ = state.known;
    }
    in_block = state.known;
  }
  if (ir::releases(ordering.order)) {
    state.by_fence.released.release(state.known, ordering.spans_blocks);
    has_releases_ = true;
  }
}

void MemoryModel::add_known(Actor actor, View& view) const {
  const std::uint32_t position = position_of_actor_[actor.id];
  if (position != 0) view.learn(actors_[position - 1].known);
}

void MemoryModel::learn(Actor actor, const View& view) {
  if (latest_ != 0) state_of(actor).known.learn(view);
}

WriteId MemoryModel::write_elsewhere(Actor actor) {
  std::uint8_t entry = no_entry;
  const WriteId id = next_write(entry);
  state_of(actor).known.learn(id);
  return id;
}

bool MemoryModel::is_sequenced(WriteId write, std::uint32_t block, bool spans_blocks) const {
  return (spans_blocks ? sequenced_ : blocks_[block].sequenced).knows(write);
}

std::optional<Version> MemoryModel::first_version(const std::uint8_t* granule) const {
  const auto found = granules_.find(granule);
  if (found == granules_.end()) return std::nullopt;
  return found->second.first;
}

}  // namespace atomcheck::sim
