#include "sim/staleness.h"

#include <algorithm>

namespace atomcheck::sim {
namespace {

// A stale value is at most this many writes to its granule behind.
constexpr unsigned max_age = 16;

}  // namespace

WriteNumber View::known(std::uint64_t granule) const {
  for (const Entry& entry : entries_) {
    if (entry.granule == granule) return std::max(entry.write, everywhere_);
  }
  return everywhere_;
}

void View::learn(std::uint64_t granule, WriteNumber write) {
  if (write <= everywhere_) return;
  for (Entry& entry : entries_) {
    if (entry.granule != granule) continue;
    entry.write = std::max(entry.write, write);
    return;
  }
  Entry& oldest = *std::ranges::min_element(entries_, {}, &Entry::write);
  learn_all(oldest.write);
  oldest = {granule, write};
}

void View::learn_all(WriteNumber write) {
  everywhere_ = std::max(everywhere_, write);
}

void View::learn(const View& other) {
  learn_all(other.everywhere_);
  own_block_ = std::max(own_block_, other.own_block_);
  for (const Entry& entry : other.entries_) learn(entry.granule, entry.write);
}

void WriteLog::reset(std::uint32_t blocks) {
  released_.assign(blocks, 0);
  newest_.fill(0);
  latest_ = 0;
}

void WriteLog::add(std::uint64_t granule, std::uint64_t bits_before, std::uint32_t block,
                   bool is_store) {
  WriteNumber& newest = newest_[granule % buckets];
  writes_[++latest_ % capacity] = {granule, bits_before, newest, block, is_store};
  newest = latest_;
}

WriteNumber WriteLog::find(std::uint64_t granule, WriteNumber from, WriteNumber known) const {
  for (WriteNumber number = from; number > known && latest_ - number < capacity;) {
    const Write& write = writes_[number % capacity];
    if (write.granule == granule) return number;
    number = write.previous;
  }
  return 0;
}

void WriteLog::catch_up(View& view, std::uint32_t block, std::uint64_t granule) {
  const WriteNumber number = find(granule, newest_[granule % buckets], 0);
  if (number == 0) return;
  view.learn(granule, number);
  Write& write = writes_[number % capacity];
  if (write.block != block) write.is_unmet_store = false;
}

std::optional<std::uint64_t> WriteLog::before_store_in_flight(std::uint32_t block,
                                                              std::uint64_t granule) const {
  const WriteNumber number = find(granule, newest_[granule % buckets], 0);
  if (number == 0) return std::nullopt;
  const Write& write = writes_[number % capacity];
  const bool in_flight = write.is_unmet_store && number > released_[write.block];
  if (!in_flight || write.block == block) return std::nullopt;
  return write.bits_before;
}

OldVersions WriteLog::old_versions(const View& view, std::uint32_t block, std::uint64_t granule,
                                   std::uint64_t bits_now, std::uint64_t mask) const {
  OldVersions versions;
  const WriteNumber known = view.known(granule);
  WriteNumber number = newest_[granule % buckets];
  std::uint64_t newer = bits_now;
  for (unsigned age = 0; age < max_age && versions.count < versions.newest_first.size(); ++age) {
    number = find(granule, number, known);
    if (number == 0) break;
    const Write& write = writes_[number % capacity];
    if (write.block == block && number <= view.known_from_own_block()) break;
    if (((write.bits_before ^ newer) & mask) != 0) {
      versions.newest_first[versions.count++] = {write.bits_before, number};
    }
    newer = write.bits_before;
    number = write.previous;
  }
  return versions;
}

}  // namespace atomcheck::sim
