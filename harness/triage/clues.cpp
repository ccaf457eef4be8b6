#include "triage/clues.h"

#include <algorithm>
#include <map>

#include "generate/cases.h"
#include "support/text.h"

namespace atomcheck::triage {
namespace {

constexpr std::uint64_t samples_drawn = 96;
constexpr std::size_t fewest_samples = 8;

// Caveats on special values would spoil a guess that is right.
bool is_ordinary_sample(Format lane, const LoneCall& call) {
  return std::ranges::all_of(std::array{call.old, call.operand, call.stored}, [&](Bits value) {
    return !is_float(lane) ||
           (is_finite(lane, value) && magnitude(lane, value) >= smallest_normal(lane));
  });
}

std::vector<LoneCall> sample_lone_calls(engine::Simulation& simulation) {
  const generate::Domain& domain = simulation.domain();
  const Format format = domain.semantics.format;
  std::vector<Case> cases;
  for (std::uint64_t seed = 0; seed < samples_drawn; ++seed) {
    Case input = generate::draw(domain, generate::Contention::alone, seed);
    if (input.calls.size() == 1) cases.push_back(std::move(input));
  }
  std::vector<LoneCall> samples;
  simulation.run(cases, 0, [&](const Case& input, const engine::Trial& trial) {
    if (trial.history.ending != Ending::completed) return false;
    const std::uint32_t offset = offset_of(input, format, input.calls[0].index);
    const LoneCall call{lane_of(format, load(input.initial, offset, format), 0),
                        lane_of(format, input.calls[0].operand, 0),
                        lane_of(format, load(trial.history.final, offset, format), 0),
                        lane_of(format, trial.history.records[0].returned, 0)};
    if (is_ordinary_sample(lane_format(format), call)) samples.push_back(call);
    return false;
  });
  return samples;
}

}  // namespace

Clues::Clues(engine::Simulation& simulated_by, const Evidence& found,
             std::span<const sim::Event> steps)
    : simulation(simulated_by),
      evidence(found),
      events(steps),
      semantics(simulated_by.domain().semantics),
      lane(lane_format(semantics.format)) {
  const Case& input = evidence.input;
  const Violation& violation = evidence.violation;
  const Call& call = input.calls[violation.calls.empty() ? 0 : violation.calls[0]];
  const std::uint32_t stored_at = offset_of(input, semantics.format, call.index);
  const std::int64_t within = violation.offset - stored_at;
  const bool is_inside = within >= 0 && within < bytes_of(semantics.format);
  const auto part = static_cast<unsigned>(is_inside ? within / bytes_of(lane) : 0);
  cell = input.gap.widen(stored_at);
  old = lane_of(semantics.format, load(input.initial, stored_at, semantics.format), part);
  operand = lane_of(semantics.format, call.operand, part);
  expected = static_cast<Bits>(violation.expected.value_or(0));
  observed = static_cast<Bits>(violation.observed.value_or(0));
}

bool Clues::uses(std::string_view modifier) const {
  return std::ranges::any_of(simulation.target().probe.tested, [&](const TestedInstruction& each) {
    return contains(each.instruction, modifier);
  });
}

bool Clues::is_on_cell(const sim::Event& event) const {
  return event.kind <= sim::EventKind::atomic && event.variable.empty() &&
         event.offset < cell + bytes_of(semantics.format) && event.offset + event.size > cell;
}

const std::string& Clues::opcode_of(const sim::Event& event) const {
  return simulation.origin_of(event.instruction).opcode;
}

std::vector<std::vector<sim::Event>> Clues::calls() const {
  std::vector<std::vector<sim::Event>> all;
  std::map<std::uint32_t, std::size_t> under_way;
  for (const sim::Event& event : events) {
    const auto [call, begins] = under_way.try_emplace(event.thread, all.size());
    if (begins) all.emplace_back();
    all[call->second].push_back(event);
    if (event.kind == sim::EventKind::returns) under_way.erase(call);
  }
  return all;
}

bool Clues::always(const std::function<bool(const LoneCall&)>& does) const {
  if (!samples_) samples_ = sample_lone_calls(simulation);
  return samples_->size() >= fewest_samples && std::ranges::all_of(*samples_, does);
}

}  // namespace atomcheck::triage
