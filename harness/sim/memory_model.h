// The PTX memory model. Each location keeps its recent writes in order, each thread has a view of
// those that it can no longer miss, and synchronisation hands views on within its scope. Wherever
// the model forgets or simplifies, threads know more than PTX promises, never less.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "ir/program.h"
#include "sim/view.h"

namespace atomcheck::sim {

// A thread, or a warp in lock step, whose lanes all know the same.
struct Actor {
  std::uint32_t id = 0;
  std::uint32_t block = 0;
};

struct Ordering {
  ir::Order order = ir::Order::weak;
  bool spans_blocks = false;  // its scope includes the launch's other blocks
};

// The thread and the instruction that made an access.
struct Author {
  std::uint32_t thread = 0;
  ir::Label instruction = 0;

  bool operator==(const Author&) const = default;
};

enum class AccessKind : std::uint8_t { load, store, atomic, reduction };

struct Access {
  AccessKind kind = AccessKind::load;
  Actor actor;
  Ordering ordering;
  const std::uint8_t* granule = nullptr;
  std::uint64_t mask = 0;  // of its bits in the granule
  Author author;
};

// A place in the order of a location's writes.
struct Version {
  std::uint64_t bits = 0;  // of the whole granule
  WriteNumber next = 0;    // the write that comes right after it; 0 for the newest version
  Author next_author;
  bool next_changes = false;     // that write changes the bits of the access
  bool next_overwrites = false;  // it stores to just those bits, so other writes may go before it
};

struct OldVersions {
  std::array<Version, 4> newest_first;
  std::uint32_t count = 0;
};

class MemoryModel {
 public:
  // Below sm_70, PTX has no weak accesses apart from strong ones, and a fence orders them all.
  explicit MemoryModel(bool weak_accesses_synchronise)
      : weak_accesses_synchronise_(weak_accesses_synchronise) {}

  void reset(std::uint32_t actors, std::uint32_t blocks);
  static constexpr std::size_t bytes_per_actor() { return sizeof(ActorState); }

  // The versions before the newest at which the access may take place.
  OldVersions old_versions(const Access& access);

  // Carries the access out at that version. `written` is the granule as the access leaves it.
  void perform(const Access& access, const Version& version, std::optional<std::uint64_t> written);

  void fence(Actor actor, Ordering ordering);

  // For barriers, which hand views on directly.
  void add_known(Actor actor, View& view) const;
  void learn(Actor actor, const View& view);

  // A plain store to a location that nothing else touches.
  WriteId write_elsewhere(Actor actor);

  bool is_known_to_all(WriteId write) const { return write.number <= known_to_all_; }

  // Whether every later fence.sc of that scope learns of the write.
  bool is_sequenced(WriteId write, std::uint32_t block, bool spans_blocks) const;

  // Whether a write by this access would hand a view on.
  bool would_release(const Access& access);

  // With one location, every outcome is also that of some interleaving.
  bool has_several_locations() const { return locations_written_ > 1; }

  // The granule as it was at the launch, and the first write to it. Nothing if there has been none.
  std::optional<Version> first_version(const std::uint8_t* granule) const;

 private:
  // A view on its way from a release to an acquire: what holds within a block, and what holds
  // between blocks.
  struct Handover {
    View within_block;
    View across_blocks;
    bool is_empty = true;

    void add(const Handover& other);
    void release(const View& known, bool spans_blocks);
    void acquire(View& known, bool spans_blocks) const;
  };

  // What an actor's next strong write releases, and what its next acquire gets.
  struct Pending {
    Handover released;
    Handover observed;
  };

  struct ActorState {
    View known;
    View missed_once;
    Pending by_fence;
  };

  struct BlockState {
    View sequenced;  // by its fence.sc
    View displaced;  // what it released into sequences that other blocks have continued
  };

  struct Write {
    WriteId id;
    WriteNumber previous = 0;  // in its granule
    std::uint64_t mask = 0;
    std::uint64_t before = 0;  // the granule
    Author author;
    std::uint32_t block = 0;
    bool is_store = false;
    bool changes = false;
    bool spans_blocks = false;
    bool releases = false;        // it has an entry in `released_`
    bool changed_blocks = false;  // its release sequence has been in another block
  };

  static constexpr std::uint8_t no_entry = 0xff;

  struct Granule {
    Version first;
    WriteNumber newest = 0;
    std::uint64_t written = 0;  // a mask
    // A location is named by its first byte.
    std::array<std::uint8_t, 8> entries{no_entry, no_entry, no_entry, no_entry,
                                        no_entry, no_entry, no_entry, no_entry};
  };

  // What a read takes from the release sequences that it reads from.
  struct Observation {
    Handover handover;
    bool changed_blocks = false;
  };

  ActorState& state_of(Actor actor);
  Write* recent(WriteNumber number);
  WriteId next_write(std::uint8_t& entry);
  bool is_strong(const Access& access) const;
  Pending& pending_at(const Access& access);
  const Handover* released_at(const Access& access) const;
  void read(const Access& access, const Granule& granule, WriteNumber next);
  void observe(const Access& access, const Write& write);
  void acquire(const Access& access);
  void note_miss(const Access& access, WriteNumber missed);
  void write(const Access& access, const Version& version, std::uint64_t written);
  void attach_release(const Access& access, Write& write);

  bool weak_accesses_synchronise_;
  WriteNumber latest_ = 0;
  WriteNumber known_to_all_ = 0;
  std::uint32_t locations_written_ = 0;
  bool has_releases_ = false;

  std::vector<Write> writes_;       // the most recent, by their number modulo a fixed capacity
  std::vector<Handover> released_;  // by each of those
  std::unordered_map<const std::uint8_t*, Granule> granules_;

  std::vector<std::uint32_t> position_of_actor_;  // in `actors_`, from 1; 0 until it first acts
  std::deque<ActorState> actors_;
  std::uint32_t actors_in_use_ = 0;
  std::vector<BlockState> blocks_;
  View sequenced_;  // by the fence.sc that span blocks

  // A release or an acquire on a location also covers its actor's other accesses to that location.
  std::map<std::pair<std::uint32_t, const std::uint8_t*>, Pending> by_location_;
  Observation observation_;  // of the access under way
};

}  // namespace atomcheck::sim
