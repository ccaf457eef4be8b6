// An engine that is set up to run one kernel: one subject, on one target, in one memory space.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "generate/domain.h"
#include "model/case.h"
#include "model/clearance.h"
#include "model/history.h"
#include "model/implicit_case.h"
#include "model/report.h"

namespace atomcheck::engine {

// One run of one case.
struct Trial {
  History history;
  bool may_be_stale = false;  // some plain load may have seen an old value

  // The simulator's only.
  bool keeps_real_time = true;  // a relaxed access owes nothing to calls that merely ended earlier
  bool approximated = false;    // it ran an instruction whose result PTX leaves open
  std::vector<std::uint32_t> schedule;
  bool allowed_stale_loads = false;
  bool deadlocked = false;
  std::uint64_t retries = 0;
  std::uint32_t retry_depth = 0;
  std::uint32_t steps = 0;             // at which the scheduler had a say
  std::vector<std::uint8_t> outcomes;  // as in sim::Run, if they are being recorded
};

// No larger case is worth moving from the GPU to the simulator.
inline constexpr std::size_t most_simulated_calls = 4096;

// Returns true when it has seen enough of this case. It may use the runner.
using Observer = std::function<bool(const Case&, Trial&)>;

class Runner {
 public:
  virtual ~Runner() = default;

  virtual Engine engine() const = 0;
  virtual const generate::Domain& domain() const = 0;

  // Runs each case about once.
  virtual void run(std::span<const Case> cases, std::uint64_t seed, const Observer& observe) = 0;

  // Runs each case under many schedules: all of them, if there are no more than about `runs`.
  virtual void explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs,
                       const Observer& observe) = 0;

  // Runs the case once. Unless the engine clears it, `observe` sees it with its calls written out.
  virtual Clearance run_implicit(const ImplicitCase& input, std::uint64_t seed,
                                 const Observer& observe) {
    const Case whole = expand(input);
    run({&whole, 1}, seed, observe);
    return Clearance::unknown;
  }

  // The work done so far, in simulated instructions or what takes as long. Budgets are set in this
  // and not in seconds, so that a seed gives the same report on any machine.
  virtual std::uint64_t effort() const = 0;

  // Whether a case four times the size of the last is likely to end within the engine's limits.
  virtual bool can_go_larger() const = 0;
};

}  // namespace atomcheck::engine
