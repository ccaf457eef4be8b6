// Which older values of global memory a load may still return. Versions are kept for whole
// granules, so overlapping accesses of different sizes stay coherent.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

namespace atomcheck::sim {

// Writes are numbered from 1, in the order in which they changed memory.
using WriteNumber = std::uint32_t;

// The writes that a thread can no longer miss.
class View {
 public:
  // Every write to the granule up to this one.
  WriteNumber known(std::uint64_t granule) const;
  WriteNumber known_from_own_block() const { return own_block_; }

  void learn(std::uint64_t granule, WriteNumber write);
  void learn_all(WriteNumber write);
  void learn_own_block(WriteNumber write) { own_block_ = write; }
  void learn(const View& other);

 private:
  struct Entry {
    std::uint64_t granule = 0;
    WriteNumber write = 0;
  };

  // An entry that drops out raises `everywhere_`, which errs towards fresh values.
  std::array<Entry, 4> entries_{};
  WriteNumber everywhere_ = 0;
  WriteNumber own_block_ = 0;
};

struct OldVersion {
  std::uint64_t bits = 0;
  WriteNumber overwritten_by = 0;
};

struct OldVersions {
  std::array<OldVersion, 3> newest_first;
  std::uint32_t count = 0;
};

// The most recent writes. Granules are named by their address divided by their size.
class WriteLog {
 public:
  void reset(std::uint32_t blocks);
  WriteNumber latest() const { return latest_; }

  // A store, unlike an atomic, is in flight until its block releases it or another block meets it.
  void add(std::uint64_t granule, std::uint64_t bits_before, std::uint32_t block, bool is_store);
  void release(std::uint32_t block) { released_[block] = latest_; }

  // Notes in `view`, of a thread of `block`, that it has seen the granule as it is now.
  void catch_up(View& view, std::uint32_t block, std::uint64_t granule);

  // The granule without its newest write, if that is a store in flight from some other block.
  std::optional<std::uint64_t> before_store_in_flight(std::uint32_t block,
                                                      std::uint64_t granule) const;

  // The versions that a thread of `block` may see, and whose bits under `mask` differ from those of
  // the next newer one.
  OldVersions old_versions(const View& view, std::uint32_t block, std::uint64_t granule,
                           std::uint64_t bits_now, std::uint64_t mask) const;

 private:
  struct Write {
    std::uint64_t granule;
    std::uint64_t bits_before;
    WriteNumber previous;  // in its bucket
    std::uint32_t block;
    bool is_unmet_store;
  };

  static constexpr WriteNumber capacity = 1024;
  static constexpr std::size_t buckets = 256;

  // The newest write to the granule that is later than `known`, searching back from `from`; or 0.
  WriteNumber find(std::uint64_t granule, WriteNumber from, WriteNumber known) const;

  std::vector<Write> writes_ = std::vector<Write>(capacity);
  std::array<WriteNumber, buckets> newest_{};
  std::vector<WriteNumber> released_;  // for each block
  WriteNumber latest_ = 0;
};

}  // namespace atomcheck::sim
