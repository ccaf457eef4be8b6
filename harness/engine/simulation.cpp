#include "engine/simulation.h"

#include <fmt/format.h>

#include <algorithm>

#include "launch/pack.h"
#include "launch/phases.h"
#include "ptx/module.h"
#include "support/hash.h"
#include "support/rounding.h"
#include "support/stop.h"
#include "support/text.h"

namespace atomcheck::engine {
namespace {

// What packing, judging and the rest cost, for each run and for each slot.
constexpr std::uint64_t effort_per_run = 400;
constexpr std::uint64_t bytes_per_effort = 16;

// No case with more calls has few enough schedules to walk through.
constexpr std::size_t most_explored_calls = 4;

// An exploration stops early if its runs take more than this on average.
constexpr std::uint64_t effort_per_explored_run = 4'000;

// Enough for every call to wait on a lock behind all the other threads.
std::uint64_t instruction_budget(const Case& input) {
  return 100'000'000 + 20'000 * input.calls.size();
}

// A scenario's threads may all work for a long time before the first of them ends.
std::uint64_t patience_for(const Case& input) {
  return is_scenario(input) ? 50'000 : 0;
}

// An order says what calls on one cell hand to each other.
std::optional<sim::OrderClaim> claim_in(const Case& input, const Semantics& semantics) {
  const auto is_on_the_cell = [&](const Call& call) {
    return call.role == Role::subject && call.index == input.calls.front().index;
  };
  if (semantics.order == Order::relaxed || input.calls.empty() || input.gap != Gap() ||
      !std::ranges::all_of(input.calls, is_on_the_cell)) {
    return std::nullopt;
  }
  return sim::OrderClaim{semantics.order, semantics.scope != Scope::block,
                         offset_of(input, semantics.format, input.calls.front().index),
                         bytes_of(semantics.format)};
}

sim::Options options_for(const Case& input, const Semantics& semantics, bool stale_loads) {
  return {
      .stale_loads = stale_loads,
      .scope_of_launch = semantics.scope == Scope::system ? ir::Scope::system : ir::Scope::device,
      .claim = claim_in(input, semantics),
      .instruction_budget = instruction_budget(input),
      .patience = patience_for(input)};
}

// A fault that needs one magic value is most likely to need one that the code compares with.
std::vector<Bits> compared_constants(const ir::Program& program) {
  std::vector<Bits> constants;
  for (const ir::Instruction& instruction : program.code) {
    const auto* compute = std::get_if<ir::Compute>(&instruction.action);
    if (compute == nullptr || compute->primitive < ir::Primitive::min ||
        compute->primitive > ir::Primitive::less_equal) {
      continue;
    }
    for (const ir::Operand& operand : {compute->a, compute->b}) {
      if (operand.source == ir::no_register && operand.constant > 3) {
        constants.push_back(operand.constant);
      }
    }
  }
  std::ranges::sort(constants);
  constants.erase(std::ranges::unique(constants).begin(), constants.end());
  return constants;
}

// Probes that an earlier release built take only launches of one dimension, and an int's indices.
bool takes_any_launch(const probe::Kernel& kernel) {
  return contains(kernel.ptx, "// atomcheck takes any launch");
}

bool reads_position(const ir::Program& program, const probe::Kernel& kernel) {
  constexpr std::ptrdiff_t reads_by_probe = 11;
  const auto is_position = [](const ir::Instruction& instruction) {
    const auto* read = std::get_if<ir::ReadSpecial>(&instruction.action);
    // A lane's number is the same in any shape of launch.
    return read != nullptr && read->which <= ir::Special::grid_size &&
           (read->axis != ir::Axis::whole || read->which == ir::Special::block_index);
  };
  return !takes_any_launch(kernel) ||
         std::ranges::count_if(program.code, is_position) > reads_by_probe;
}

std::uint64_t max_elements_of(const Subject& subject, const probe::Kernel& kernel) {
  const bool passes_int =
      (contains(subject.call, "{index}") || contains(subject.call, "{count}")) &&
      !probe::passes_wide_index(kernel);
  return passes_int || !takes_any_launch(kernel) ? generate::max_int_elements : ~std::uint64_t{0};
}

// The first thread or collective calls once, and the next one many times.
bool has_a_victim(const Case& input, std::uint32_t group) {
  const std::vector<Call>& calls = input.calls;
  return calls.size() > group + 15 && calls[group - 1].thread != calls[group].thread &&
         calls[group].thread == calls[group + 15].thread;
}

std::unique_ptr<sim::Scheduler> any_scheduler(const Case& input, const generate::Domain& domain,
                                              std::uint64_t seed) {
  const std::uint64_t roll = mix(seed, 0) % 8;
  const std::uint32_t group = group_size(input, domain.semantics.collective);
  if (group > 1 && has_a_victim(input, group)) {
    return sim::group_starving_scheduler(seed,
                                         domain.lock_step ? ceil_div(group, warp_size) : group);
  }
  if (roll == 0 || (roll > 1 && has_a_victim(input, group))) {
    return sim::starving_scheduler(seed, roll == 7 ? 1 + mix(seed, 2) % 3 : 0);
  }
  if (roll == 4 || (group > 1 && roll % 2 == 1)) return sim::delaying_scheduler(seed);
  if (roll < 5) return sim::random_scheduler(seed);
  const auto steps = static_cast<std::uint32_t>(4 * input.calls.size());
  return sim::pct_scheduler(seed, static_cast<unsigned>(roll - 3), steps);
}

}  // namespace

Simulation::Packed::Packed(const Case& source, const Semantics& semantics,
                           const launch::Phases& phases)
    : input(&source), image(launch::pack({&input, 1}, semantics, launch::Clock::engine)) {
  image.phases = phases;
}

Simulation::Simulation(const Target& target, const probe::Kernel& kernel)
    : target_(target),
      kernel_(kernel),
      program_(std::make_shared<ir::Program>(ptx::Module(kernel.ptx).lower(kernel.entry))),
      simulator_(program_),
      domain_{.semantics = probe::semantics_of(target.probe, kernel),
              .space = kernel.space,
              .block_size = target.subject.block_size,
              .lock_step = target.arch.number < 70,
              .has_witness = true,
              .constants = compared_constants(*program_),
              .takes_index = contains(target.subject.call, "{index}"),
              .max_elements = max_elements_of(target.subject, kernel),
              .takes_axes = takes_any_launch(kernel),
              .reads_position = reads_position(*program_, kernel)},
      phases_(launch::phases_of(target.subject)) {
  if (const std::optional<Scenario>& scenario = target.subject.scenario) {
    domain_.scenario = scenario_case(scenario->blocks, scenario->threads_per_block);
  }
}

const ir::Origin& Simulation::origin_of(ir::Label instruction) const {
  return program_->origins[program_->code[instruction].origin];
}

std::string Simulation::source_of(ir::Label instruction) const {
  return probe::source_of(target_.probe, origin_of(instruction));
}

std::string Simulation::at_source(ir::Label instruction) const {
  const std::string source = source_of(instruction);
  return source.empty() ? "" : fmt::format(" (at {})", source);
}

Trial Simulation::run_once(const Packed& packed, sim::Scheduler& scheduler, bool stale_loads) {
  throw_if_stopped();
  if (!domain_.takes_axes && !is_one_dimensional(*packed.input)) {
    return {{Ending::inconclusive, "this prebuilt probe takes launches of one dimension only"}};
  }
  sim::Options options = options_for(*packed.input, domain_.semantics, stale_loads);
  options.outcomes = records_outcomes_;
  options.instruction_budget = most_instructions_.value_or(options.instruction_budget);
  sim::Run run = simulator_.run(packed.image, scheduler, options);
  if (run.undefined_at) run.outcome.violations.front().message += at_source(*run.undefined_at);
  effort_ += run.instructions + effort_per_run + packed.image.arena.size() / bytes_per_effort;
  can_go_larger_ = run.instructions <
                   most_instructions_.value_or(30'000'000 + 2'000 * packed.input->calls.size());

  Trial trial{
      .history = std::move(launch::unpack({&packed.input, 1}, packed.image, run.outcome)[0]),
      .may_be_stale = run.stale_loads > 0,
      .keeps_real_time = run.stale_strong_accesses == 0,
      .approximated = run.approximated,
      .schedule = std::move(run.choices),
      .allowed_stale_loads = stale_loads,
      .deadlocked = run.deadlocked,
      .retries = run.retries,
      .retry_depth = run.retry_depth,
      .steps = run.steps,
      .outcomes = std::move(run.outcomes)};
  if (run.stopped_at) trial.history.detail += at_source(*run.stopped_at);
  return trial;
}

Trial Simulation::run_at_random(const Packed& packed, std::uint64_t seed) {
  if (!is_scenario(*packed.input)) {
    return run_once(packed, *any_scheduler(*packed.input, domain_, seed), mix(seed, 1) % 2 == 0);
  }
  Trial trial =
      run_once(packed, *scenario_schedules_.draw(*packed.input, seed), mix(seed, 1) % 4 != 0);
  scenario_schedules_.note_length(trial.steps);
  return trial;
}

void Simulation::run(std::span<const Case> cases, std::uint64_t seed, const Observer& observe) {
  for (std::size_t index = 0; index < cases.size(); ++index) {
    Trial trial = run_at_random(pack(cases[index]), mix(seed, index));
    observe(cases[index], trial);
    // The next would most likely spend its whole budget too.
    if (!can_go_larger_ && trial.history.ending == Ending::inconclusive) return;
  }
}

template <typename Walk>
Simulation::Exploration Simulation::run_every_schedule(const Packed& packed, bool stale_loads,
                                                       unsigned runs, const Observer& observe) {
  const std::uint64_t limit = effort_ + runs * effort_per_explored_run;
  Walk scheduler;
  for (unsigned run = 0; run < runs && effort_ < limit; ++run) {
    Trial trial = run_once(packed, scheduler, stale_loads);
    if (observe(*packed.input, trial)) return Exploration::enough;
    if (!scheduler.advance()) return Exploration::complete;
  }
  return Exploration::cut_short;
}

void Simulation::explore_one(const Case& input, std::uint64_t seed, unsigned runs,
                             const Observer& observe) {
  const Packed packed = pack(input);
  if (input.calls.size() <= most_explored_calls && !is_scenario(input)) {
    // Fresh loads first, since they make the plainer counterexample.
    Exploration state =
        run_every_schedule<sim::DepthFirstScheduler>(packed, false, runs / 2 + 1, observe);
    const bool may_go_stale = input.calls.size() > 1 && input.space == Space::global;
    if (state == Exploration::complete && may_go_stale) {
      state = run_every_schedule<sim::DepthFirstScheduler>(packed, true, runs / 2 + 1, observe);
    }
    if (state != Exploration::cut_short) return;
  }
  // A walk that is cut short has only varied the last steps, so spread the rest at random.
  const std::uint64_t limit = effort_ + runs * effort_per_explored_run;
  for (unsigned run = 0; run <= runs / 2 && (run < 2 || effort_ < limit); ++run) {
    Trial trial = run_at_random(packed, mix(seed, run));
    if (observe(input, trial)) return;
  }
}

void Simulation::explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs,
                         const Observer& observe) {
  for (std::size_t index = 0; index < cases.size(); ++index) {
    explore_one(cases[index], mix(seed, index), runs, observe);
  }
}

bool Simulation::walk_distinct_schedules(const Case& input, unsigned runs,
                                         const Observer& observe) {
  return run_every_schedule<sim::ReducingScheduler>(pack(input), true, runs, observe) ==
         Exploration::complete;
}

void Simulation::favour_values(std::span<const Bits> values) {
  const Format format = domain_.semantics.format;
  for (const Bits value : values) {
    for (unsigned lane = 0; lane < lanes_of(format); ++lane) {
      domain_.constants.push_back(lane_of(format, value, lane));
    }
  }
}

Trial Simulation::replay(const Case& input, const std::vector<std::uint32_t>& schedule,
                         bool stale_loads) {
  return run_under(input, *sim::replay_scheduler(schedule), stale_loads);
}

Trial Simulation::run_under(const Case& input, sim::Scheduler& scheduler, bool stale_loads) {
  return run_once(pack(input), scheduler, stale_loads);
}

std::vector<sim::Event> Simulation::events_of(const Case& input, const Trial& trial) {
  sim::Options options = options_for(input, domain_.semantics, trial.allowed_stale_loads);
  options.trace = true;
  return simulator_.run(pack(input).image, *sim::replay_scheduler(trial.schedule), options).trace;
}

}  // namespace atomcheck::engine
