#include "triage/scenario_steps.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "support/rounding.h"

namespace atomcheck::triage {
namespace {

constexpr std::size_t few_events = 16;
constexpr std::size_t most_told_threads = 4;

class Cast {
 public:
  void add(std::uint32_t thread) {
    if (threads_.size() < most_told_threads) threads_.insert(thread);
  }
  bool has(std::uint32_t thread) const { return threads_.contains(thread); }
  std::size_t size() const { return threads_.size(); }

 private:
  std::set<std::uint32_t> threads_;
};

// Below sm_70 a task is a warp.
sim::TaskId task_of_thread(std::uint32_t thread, const Case& input, bool lock_step) {
  if (!lock_step) return thread;
  const std::uint32_t warps_per_block = ceil_div(input.threads_per_block, warp_size);
  return thread / input.threads_per_block * warps_per_block +
         thread % input.threads_per_block / warp_size;
}

// Adds the thread of that event, and the last other thread that wrote to the same place.
void add_with_writer(Cast& cast, std::span<const sim::Event> events, std::size_t index) {
  const sim::Event& event = events[index];
  cast.add(event.thread);
  for (const sim::Event& earlier : std::views::reverse(events.first(index))) {
    if (earlier.written && earlier.thread != event.thread && earlier.variable == event.variable &&
        earlier.offset == event.offset) {
      return cast.add(earlier.thread);
    }
  }
}

// Adds each thread whose write replaces one that came after its own last read of that place.
void add_overwriters(Cast& cast, std::span<const sim::Event> events) {
  using Location = std::pair<std::string_view, std::int64_t>;
  std::map<Location, std::size_t> last_write;
  std::map<std::pair<std::uint32_t, Location>, std::size_t> last_read;
  for (std::size_t index = 0; index < events.size() && cast.size() < 2; ++index) {
    const sim::Event& event = events[index];
    const Location location(event.variable, event.offset);
    if (event.read) last_read[{event.thread, location}] = index;
    if (!event.written) continue;
    const auto read = last_read.find({event.thread, location});
    const auto write = last_write.find(location);
    if (read != last_read.end() && write != last_write.end() && read->second < write->second &&
        events[write->second].thread != event.thread) {
      add_with_writer(cast, events, index);
    }
    last_write[location] = index;
  }
}

Cast cast_of(std::span<const sim::Event> events, const Evidence& evidence, bool lock_step) {
  Cast cast;
  for (std::size_t index = 0; index < events.size(); ++index) {
    if (events[index].stale || events[index].late) add_with_writer(cast, events, index);
  }
  add_overwriters(cast, events);
  const bool ended_here = !events.empty() && events.back().kind != sim::EventKind::returns;
  if (ended_here) add_with_writer(cast, events, events.size() - 1);
  if (cast.size() >= 2) return cast;

  for (const sim::Event& event : events) {
    const sim::TaskId task = task_of_thread(event.thread, evidence.input, lock_step);
    if (std::ranges::binary_search(evidence.steered, task)) cast.add(event.thread);
  }
  for (const sim::Event& event : events) {
    if (cast.size() < 2) cast.add(event.thread);
  }
  return cast;
}

}  // namespace

std::vector<sim::Event> telling_events(std::span<const sim::Event> events, const Evidence& evidence,
                                       const engine::Simulation& simulation) {
  const auto verify = std::ranges::find(events, launch::Phase::verify, &sim::Event::phase);
  const Cast cast = cast_of({events.begin(), verify}, evidence, simulation.domain().lock_step);
  std::vector<sim::Event> kept;
  std::ranges::copy_if(events, std::back_inserter(kept), [&](const sim::Event& event) {
    if (event.kind == sim::EventKind::returns) return false;
    return events.size() <= few_events || event.phase == launch::Phase::verify ||
           cast.has(event.thread);
  });
  return kept;
}

}  // namespace atomcheck::triage
