#include "sim/order_monitor.h"

#include <fmt/format.h>

#include <bit>
#include <map>
#include <utility>

#include "model/names.h"

namespace atomcheck::sim {

void OrderMonitor::reset(const OrderClaim& claim, std::uint32_t threads, Space space) {
  claim_ = claim;
  spans_blocks_ = claim.spans_blocks && space == Space::global;
  calls_.clear();
  current_.assign(threads, none);
  last_change_ = none;
}

void OrderMonitor::begin_call(std::uint32_t thread, Actor actor) {
  current_[thread] = static_cast<std::uint32_t>(calls_.size());
  calls_.push_back({.thread = thread, .payload = model_.write_elsewhere(actor)});
  if (!releases(claim_.order)) model_.fence(actor, {ir::Order::release, true});
}

void OrderMonitor::note_access(const Access& access, const Place& place, const Version& version,
                               bool changes) {
  const std::int64_t end = place.offset + std::popcount(access.mask) / 8;
  if (!place.in_window || end <= claim_.offset || place.offset >= claim_.offset + claim_.size) {
    return;
  }
  const std::uint32_t index = current_[access.author.thread];
  MonitoredCall& call = calls_[index];
  call.accessed = true;
  if (call.changed) return;

  const bool is_newest = version.next == 0;
  call.follows = is_newest && (changes || acquires(claim_.order)) ? last_change_ : none;
  call.is_sequenced = model_.is_sequenced(call.payload, access.actor.block, spans_blocks_);
  if (!changes || !is_newest) return;
  call.changed = true;
  last_change_ = index;
  if (acquires(claim_.order)) return;
  // A store or a reduction reads nothing that the stand-in fence could acquire.
  Access load = access;
  load.kind = AccessKind::load;
  load.ordering = {ir::Order::relaxed, true};
  model_.perform(load, version, std::nullopt);
}

void OrderMonitor::note_meeting(std::uint32_t thread, std::uint64_t meeting) {
  if (current_[thread] != none) calls_[current_[thread]].meeting = meeting;
}

void OrderMonitor::end_call(std::uint32_t thread, Actor actor, std::uint32_t span) {
  MonitoredCall& call = calls_[std::exchange(current_[thread], none)];
  if (!acquires(claim_.order)) model_.fence(actor, {ir::Order::acquire, true});
  model_.add_known(actor, call.known);
  call.span = span;
}

std::vector<std::uint32_t> OrderMonitor::leaders() const {
  std::map<std::uint64_t, std::uint32_t> only_writer;  // of each meeting
  for (std::uint32_t index = 0; index < calls_.size(); ++index) {
    if (!calls_[index].changed || calls_[index].meeting == 0) continue;
    const auto [entry, is_first] = only_writer.try_emplace(calls_[index].meeting, index);
    if (!is_first) entry->second = none;
  }
  std::vector<std::uint32_t> leaders;
  for (std::uint32_t index = 0; index < calls_.size(); ++index) {
    const auto writer = only_writer.find(calls_[index].meeting);
    const bool is_led = !calls_[index].accessed && writer != only_writer.end();
    leaders.push_back(is_led && writer->second != none ? writer->second : index);
  }
  return leaders;
}

Violation OrderMonitor::missed_payload(const MonitoredCall& earlier,
                                       const MonitoredCall& later) const {
  return {.kind = Kind::memory_order,
          .message = fmt::format(
              "the call is not {}: thread {}'s call comes after thread {}'s, yet "
              "thread {} may then miss what thread {} stored before its call",
              name_of(claim_.order), later.thread, earlier.thread, later.thread, earlier.thread),
          .offset = claim_.offset,
          .calls = {earlier.span, later.span}};
}

std::optional<Violation> OrderMonitor::first_violation() const {
  const std::vector<std::uint32_t> leader_of = leaders();
  std::vector<std::vector<std::uint32_t>> led_by(calls_.size());
  for (std::uint32_t index = 0; index < calls_.size(); ++index) {
    led_by[leader_of[index]].push_back(index);
  }
  for (std::uint32_t index = 0; index < calls_.size(); ++index) {
    const MonitoredCall& call = calls_[index];
    // The stand-in for an acquire is the leader's alone, and so is that for a release.
    const bool must_know = leader_of[index] == index || acquires(claim_.order);
    const std::uint32_t follows = calls_[leader_of[index]].follows;
    if (follows == none || !must_know) continue;
    for (const std::uint32_t earlier : led_by[follows]) {
      if (earlier != follows && !releases(claim_.order)) continue;
      if (!call.known.knows(calls_[earlier].payload) &&
          !model_.is_known_to_all(calls_[earlier].payload)) {
        return missed_payload(calls_[earlier], call);
      }
    }
  }
  for (const MonitoredCall& call : calls_) {
    if (claim_.order != Order::seq_cst || call.is_sequenced) continue;
    return Violation{
        .kind = Kind::memory_order,
        .message = fmt::format("the call is not seq_cst: thread {}'s access to the cell may "
                               "overtake what it stored before its call",
                               call.thread),
        .offset = claim_.offset,
        .calls = {call.span}};
  }
  return std::nullopt;
}

}  // namespace atomcheck::sim
