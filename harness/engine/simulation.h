// The simulator as a runner.
#pragma once

#include <memory>
#include <string>

#include "engine/runner.h"
#include "engine/scenario_schedules.h"
#include "engine/target.h"
#include "sim/simulator.h"

namespace atomcheck::engine {

inline constexpr std::string_view simulator_name = "simulator";

class Simulation final : public Runner {
 public:
  Simulation(const Target& target, const probe::Kernel& kernel);

  Engine engine() const override { return Engine::sim; }
  const generate::Domain& domain() const override { return domain_; }
  void run(std::span<const Case> cases, std::uint64_t seed, const Observer& observe) override;
  void explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs,
               const Observer& observe) override;
  std::uint64_t effort() const override { return effort_; }
  bool can_go_larger() const override { return can_go_larger_; }

  // Runs the case under every schedule, but for those that only reorder steps which commute. False
  // if about `runs` runs were too few, or the observer had seen enough.
  bool walk_distinct_schedules(const Case& input, unsigned runs, const Observer& observe);

  // A run that takes more is inconclusive, and the last of its kind.
  void limit_instructions(std::optional<std::uint64_t> most) { most_instructions_ = most; }

  void record_outcomes() { records_outcomes_ = true; }

  // Has the generators aim at these values too.
  void favour_values(std::span<const Bits> values);

  Trial replay(const Case& input, const std::vector<std::uint32_t>& schedule, bool stale_loads);

  Trial run_under(const Case& input, sim::Scheduler& scheduler, bool stale_loads);

  // What the calls did in that trial, step by step.
  std::vector<sim::Event> events_of(const Case& input, const Trial& trial);

  const launch::Phases& phases() const { return phases_; }
  const Target& target() const { return target_; }
  const probe::Kernel& kernel() const { return kernel_; }
  const ir::Program& program() const { return *program_; }
  const ir::Origin& origin_of(ir::Label instruction) const;
  std::string source_of(ir::Label instruction) const;  // the user's "file:line", or nothing

 private:
  // A case, packed once for all its runs.
  struct Packed {
    Packed(const Case& source, const Semantics& semantics, const launch::Phases& phases);

    const Case* input;
    launch::Image image;
  };

  Packed pack(const Case& input) const { return {input, domain_.semantics, phases_}; }
  std::string at_source(ir::Label instruction) const;
  Trial run_once(const Packed& packed, sim::Scheduler& scheduler, bool stale_loads);
  Trial run_at_random(const Packed& packed, std::uint64_t seed);

  enum class Exploration : std::uint8_t { complete, cut_short, enough };
  template <typename Walk>
  Exploration run_every_schedule(const Packed& packed, bool stale_loads, unsigned runs,
                                 const Observer& observe);
  void explore_one(const Case& input, std::uint64_t seed, unsigned runs, const Observer& observe);

  const Target& target_;
  const probe::Kernel& kernel_;
  std::shared_ptr<const ir::Program> program_;
  sim::Simulator simulator_;
  generate::Domain domain_;
  launch::Phases phases_;
  ScenarioSchedules scenario_schedules_;
  std::uint64_t effort_ = 0;
  std::optional<std::uint64_t> most_instructions_;
  bool can_go_larger_ = true;
  bool records_outcomes_ = false;
};

}  // namespace atomcheck::engine
