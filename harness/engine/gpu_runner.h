// The GPU as a runner. It packs many cases into a launch, keeps every kernel on a deadline until it
// has been seen to end, and uses the simulator to tell which case ruined a launch, and to confirm
// hangs.
#pragma once

#include <functional>
#include <set>

#include "engine/runner.h"
#include "engine/simulation.h"
#include "gpu/device.h"
#include "ptx/module.h"

namespace atomcheck::engine {

class GpuRunner final : public Runner {
 public:
  // `simulated` is what a campaign on the simulator found for the same kernel.
  GpuRunner(gpu::Device& device, Simulation& simulation, KindSet simulated);

  Engine engine() const override { return Engine::gpu; }
  const generate::Domain& domain() const override { return domain_; }
  void run(std::span<const Case> cases, std::uint64_t seed, const Observer& observe) override;
  void explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs,
               const Observer& observe) override;
  Clearance run_implicit(const ImplicitCase& input, std::uint64_t seed,
                         const Observer& observe) override;
  std::uint64_t effort() const override { return effort_; }
  bool can_go_larger() const override;

  // Once it has stopped it runs nothing, whoever was watching at the time.
  bool stopped() const { return !stop_reason_.empty(); }
  const std::string& stop_reason() const { return stop_reason_; }

 private:
  using Batch = std::span<const Case* const>;

  void run_all(std::vector<const Case*> cases, const Observer& observe);
  void screen(std::vector<const Case*>& cases, const Observer& observe);
  void run_batch(Batch batch, const Observer& observe);
  gpu::Launch launch(const gpu::Kernel& kernel, const launch::Image& image,
                     const gpu::Limits& limits);
  void launch_deadlined_first(launch::Image& image, bool judges_both,
                              const std::function<void(const gpu::Launch&)>& judge);
  void deliver(Batch batch, const launch::Image& image, const gpu::Launch& launched,
               const Observer& observe);
  void handle_expiry(Batch batch, const launch::Image& image, const gpu::Launch& launched,
                     const Observer& observe);
  void bisect(Batch batch, const Observer& observe);
  bool simulator_hangs(const Case& input);
  void report(const Case& input, Ending ending, std::string detail, const Observer& observe);

  gpu::Device& device_;
  Simulation& simulation_;
  generate::Domain domain_;
  gpu::Kernel untouched_;
  gpu::Kernel deadlined_;
  std::vector<ir::Origin> loops_;
  gpu::Duration deadline_;
  gpu::Duration longest_deadline_;

  bool may_be_stale_;
  bool may_hang_;  // then nothing runs without a deadline
  bool screens_;   // then the simulator tries each case first
  std::set<Ending> seen_;
  std::size_t calls_per_launch_ = 4096;
  unsigned setbacks_ = 0;
  std::string stop_reason_;
  gpu::Duration last_elapsed_{};
  std::uint64_t effort_ = 0;
};

}  // namespace atomcheck::engine
