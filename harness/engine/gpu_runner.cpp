#include "engine/gpu_runner.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <tuple>

#include "generate/candidates.h"
#include "generate/shapes.h"
#include "judge/implicit.h"
#include "launch/implicit.h"
#include "launch/pack.h"
#include "model/names.h"

namespace atomcheck::engine {
namespace {

using namespace std::chrono_literals;

constexpr gpu::Duration first_deadline = 250ms;
constexpr gpu::Duration deadline_once_hung = 30ms;
constexpr std::size_t most_calls_per_launch = 1 << 18;
constexpr std::uint64_t gap_bytes_per_call = 256;  // a gap counts towards a launch's size too
constexpr std::uint32_t most_screened_threads = 1 << 14;
constexpr std::uint64_t effort_per_launch = 100'000;

// Launches that may fail before the runner gives up; enough to bisect the largest batch twice.
constexpr unsigned most_setbacks = 30;

constexpr std::string_view harm_under_mps =
    "under MPS a kernel that faults harms other users' jobs";

bool ends_the_launch(Ending ending) {
  return ending != Ending::completed && ending != Ending::inconclusive;
}

// The cases with a block in which some loop met the deadline, and the others.
std::pair<std::vector<const Case*>, std::vector<const Case*>> split_late(
    std::span<const Case* const> batch, const launch::Image& image,
    const std::vector<std::uint32_t>& expired) {
  std::vector<const Case*> late;
  std::vector<const Case*> others;
  for (std::size_t index = 0; index < batch.size(); ++index) {
    const launch::Allocation& allocation = image.allocations[index];
    bool is_late = false;
    for (std::uint32_t block = 0; block < allocation.blocks; ++block) {
      is_late |= expired[(allocation.first_block + block) % expired.size()] != 0;
    }
    (is_late ? late : others).push_back(batch[index]);
  }
  return {late, others};
}

}  // namespace

GpuRunner::GpuRunner(gpu::Device& device, Simulation& simulation, KindSet simulated)
    : device_(device),
      simulation_(simulation),
      domain_(generate::on_hardware(simulation.domain())),
      untouched_{simulation.kernel().entry, simulation.kernel().ptx},
      deadline_(first_deadline),
      longest_deadline_(device.info().has_watchdog ? 1s : 4s),
      may_be_stale_(simulated.contains(Kind::stale_read) &&
                    !simulated.contains(Kind::lost_update) &&
                    !simulated.contains(Kind::not_linearizable)),
      may_hang_(simulated.contains(Kind::hang)),
      screens_(may_hang_ || simulated.contains(Kind::misaligned) ||
               simulated.contains(Kind::out_of_bounds) || simulated.contains(Kind::trap)) {
  const KindSet fatal{Kind::misaligned, Kind::out_of_bounds, Kind::trap, Kind::assertion,
                      Kind::undefined_behaviour};
  const auto is_expected = [&](Kind kind) {
    return fatal.contains(kind) && simulated.contains(kind);
  };
  if (device.info().is_under_mps && std::ranges::any_of(every<Kind>(), is_expected)) {
    stop_reason_ =
        fmt::format("not launched, since the simulator shows a fault, and {}", harm_under_mps);
  }
  ptx::Deadlined deadlined = ptx::Module(untouched_.ptx).with_deadline();
  deadlined_ = {untouched_.entry, std::move(deadlined.text)};
  loops_ = std::move(deadlined.loops);
  // A barrier that such a launch leaves short would never open, so the simulator must have passed
  // them.
  domain_.tries_unusual_shapes = std::ranges::none_of(every<Kind>(), [&](Kind kind) {
    const bool is_shape = kind == Kind::block_size || kind == Kind::launch_shape;
    return simulated.contains(kind) && (is_shape || !is_caveat(kind));
  });
}

void GpuRunner::run(std::span<const Case> cases, std::uint64_t /*seed*/, const Observer& observe) {
  explore(cases, 0, 1, observe);
}

// The hardware picks the schedules, so all there is to do is to give it several chances.
void GpuRunner::explore(std::span<const Case> cases, std::uint64_t /*seed*/, unsigned runs,
                        const Observer& observe) {
  std::vector<const Case*> pointers;
  for (const Case& input : cases) pointers.push_back(&input);
  std::set<const Case*> settled;
  const Observer unless_settled = [&](const Case& input, Trial& trial) {
    if (!settled.contains(&input) && observe(input, trial)) settled.insert(&input);
    return false;
  };
  const unsigned passes = cases.size() == 1 ? runs : std::min(runs, 4U);
  for (unsigned pass = 0; pass < passes && !pointers.empty(); ++pass) {
    run_all(pointers, unless_settled);
    std::erase_if(pointers, [&](const Case* input) { return settled.contains(input); });
  }
}

Clearance GpuRunner::run_implicit(const ImplicitCase& input, std::uint64_t seed,
                                  const Observer& observe) {
  const bool goes_smoothly = !screens_ && setbacks_ == 0 && !stopped();
  const std::optional<PlanFinals> finals =
      goes_smoothly ? judge::finals_of(input, domain_.semantics) : std::nullopt;
  if (!finals) return Runner::run_implicit(input, seed, observe);

  launch::Image image = launch::pack(input, domain_.semantics, *finals);
  Clearance clearance = Clearance::unknown;
  launch_deadlined_first(image, false, [&](const gpu::Launch& launched) {
    clearance = launched.clearance;
    if (clearance != Clearance::unknown) return;
    const Case whole = expand(input);
    deliver(std::array{&whole}, image, launched, observe);
  });
  return clearance;
}

bool GpuRunner::can_go_larger() const {
  // Retrying grows with the square of the size.
  return !stopped() && !may_hang_ && 32 * last_elapsed_ < longest_deadline_;
}

void GpuRunner::run_all(std::vector<const Case*> cases, const Observer& observe) {
  const auto is_unusual = [&](const Case* input) {
    return generate::shape_caveat(domain_, *input).has_value();
  };
  if (screens_ || std::ranges::any_of(cases, is_unusual)) screen(cases, observe);
  std::ranges::stable_sort(cases, {}, [](const Case* input) {
    return std::tuple(input->threads_per_block, input->block_axes, input->grid_axes);
  });

  for (auto first = cases.begin(); first != cases.end();) {
    std::size_t calls = 0;
    std::size_t blocks = 0;
    const auto last = std::find_if(first, cases.end(), [&](const Case* input) {
      const bool is_first = blocks == 0;
      calls += input->calls.size() +
               std::min(input->gap.bytes, launch::max_filled_gap) / gap_bytes_per_call;
      blocks += input->blocks;
      return !is_first && (is_scenario(*input) || !launch::can_share_launch(**first, *input) ||
                           calls > calls_per_launch_ || blocks > ptx::expiry_slots);
    });
    run_batch({first, last}, observe);
    // Cases share the subject's locks, if it has any, so launches grow only while they stay quick.
    if (40 * last_elapsed_ < first_deadline) {
      calls_per_launch_ = std::min(2 * calls_per_launch_, most_calls_per_launch);
    }
    first = last;
  }
}

// Takes out the cases that would end a launch, and runs each alone until the GPU has shown that
// ending. One that deadlocks is never launched: no deadline could get it out.
void GpuRunner::screen(std::vector<const Case*>& cases, const Observer& observe) {
  std::erase_if(cases, [&](const Case* input) {
    if (stopped() || input->blocks * input->threads_per_block > most_screened_threads)
      return may_hang_;
    Trial simulated;
    simulation_.run({input, 1}, effort_++, [&](const Case&, Trial& trial) {
      simulated = std::move(trial);
      return true;
    });
    if (!ends_the_launch(simulated.history.ending)) return false;
    if (simulated.deadlocked) {
      report(*input, Ending::inconclusive,
             "not launched, since no deadline can end the deadlock that the simulator shows",
             observe);
    } else if (!seen_.contains(simulated.history.ending) && !device_.info().is_under_mps) {
      run_batch({&input, 1}, observe);
    }
    return true;
  });
}

gpu::Launch GpuRunner::launch(const gpu::Kernel& kernel, const launch::Image& image,
                              const gpu::Limits& limits) {
  gpu::Launch launched = device_.run(kernel, image, limits);
  effort_ += effort_per_launch + image.arena.size() + image.implicit.bytes;
  last_elapsed_ = launched.elapsed;
  return launched;
}

// The untouched code runs only once the deadlined code has ended in time. `judge` gets the last of
// the two launches, or both.
void GpuRunner::launch_deadlined_first(launch::Image& image, bool judges_both,
                                       const std::function<void(const gpu::Launch&)>& judge) {
  image.phases = simulation_.phases();
  const gpu::Launch first =
      launch(deadlined_, image, {.deadline = deadline_, .keeps_arena = judges_both});
  const bool completed = first.expired.empty() && first.outcome.ending == Ending::completed;
  if (judges_both || !completed) judge(first);
  if (completed && !may_hang_ && !stopped()) judge(launch(untouched_, image, {}));
}

void GpuRunner::run_batch(Batch batch, const Observer& observe) {
  if (stopped() || batch.empty()) return;
  if (setbacks_ > most_setbacks) {
    report(*batch[0], Ending::inconclusive, "too many launches failed to go on", observe);
    return;
  }
  launch::Image image = launch::pack(batch, domain_.semantics, launch::Clock::tickets);
  // Judging is what takes the time in a large history, and the untouched code is what counts.
  const bool is_large = batch.size() == 1 && batch[0]->calls.size() > most_simulated_calls;
  launch_deadlined_first(image, may_hang_ || !is_large, [&](const gpu::Launch& launched) {
    deliver(batch, image, launched, observe);
  });
}

void GpuRunner::deliver(Batch batch, const launch::Image& image, const gpu::Launch& launched,
                        const Observer& observe) {
  if (!launched.expired.empty()) {
    handle_expiry(batch, image, launched, observe);
    return;
  }
  const launch::Outcome& outcome = launched.outcome;
  if (outcome.ending == Ending::completed) {
    std::vector<History> histories = launch::unpack(batch, image, outcome);
    for (std::size_t index = 0; index < batch.size(); ++index) {
      Trial trial{.history = std::move(histories[index]), .may_be_stale = may_be_stale_};
      observe(*batch[index], trial);
    }
    return;
  }
  ++setbacks_;
  if (device_.info().is_under_mps && ends_the_launch(outcome.ending)) {
    report(*batch[0], Ending::inconclusive,
           fmt::format("{}; it is not tried again, since {}", outcome.detail, harm_under_mps),
           observe);
  } else if (batch.size() > 1 && ends_the_launch(outcome.ending)) {
    bisect(batch, observe);
    if (seen_.contains(outcome.ending) || stopped()) return;
    report(*batch[0], Ending::inconclusive, outcome.detail + ", but no single case does so again",
           observe);
  } else {
    report(*batch[0], outcome.ending, outcome.detail, observe);
  }
}

void GpuRunner::bisect(Batch batch, const Observer& observe) {
  run_batch(batch.first(batch.size() / 2), observe);
  run_batch(batch.subspan(batch.size() / 2), observe);
}

// What ran in a launch that met its deadline is thrown away.
void GpuRunner::handle_expiry(Batch batch, const launch::Image& image, const gpu::Launch& launched,
                              const Observer& observe) {
  const auto [late, others] = split_late(batch, image, launched.expired);
  if (seen_.contains(Ending::hang)) {
    run_batch(others, observe);
    return;
  }
  const std::uint32_t loop = *std::ranges::find_if(launched.expired, std::identity()) - 1;
  const std::string what =
      fmt::format("the loop at {} was still running after {} ms",
                  probe::source_of(simulation_.target().probe, loops_.at(loop)), deadline_ / 1ms);

  const auto suspects = std::span(late).first(std::min<std::size_t>(late.size(), 8));
  const auto hung =
      std::ranges::find_if(suspects, [&](const Case* input) { return simulator_hangs(*input); });
  if (hung != suspects.end()) {
    may_hang_ = screens_ = true;
    deadline_ = deadline_once_hung;
    report(**hung, Ending::hang, what + ", and the simulator confirms that it never ends", observe);
    run_batch(others, observe);
  } else if (batch.size() > 1) {
    ++setbacks_;
    calls_per_launch_ = std::max<std::size_t>(calls_per_launch_ / 4, 1);
    bisect(batch, observe);
  } else if (deadline_ < longest_deadline_) {
    deadline_ = longest_deadline_;
    run_batch(batch, observe);
  } else {
    report(*batch[0], Ending::inconclusive, what + ", but the simulator shows no hang", observe);
  }
}

bool GpuRunner::simulator_hangs(const Case& input) {
  const Case part = input.calls.size() <= most_simulated_calls
                        ? input
                        : generate::with_only(input, domain_, [&](std::size_t call) {
                            return call < most_simulated_calls;
                          });
  bool hangs = false;
  simulation_.explore({&part, 1}, 0, 200, [&](const Case&, const Trial& trial) {
    return hangs = trial.history.ending == Ending::hang;
  });
  return hangs;
}

void GpuRunner::report(const Case& input, Ending ending, std::string detail,
                       const Observer& observe) {
  seen_.insert(ending);
  if (ending == Ending::inconclusive && !stopped()) stop_reason_ = detail;
  Trial trial{.history = {ending, std::move(detail)}};
  observe(input, trial);
}

}  // namespace atomcheck::engine
