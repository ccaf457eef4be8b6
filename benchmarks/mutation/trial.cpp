#include "trial.h"

#include <algorithm>

#include "check/stages.h"
#include "model/names.h"
#include "ptx/module.h"
#include "symbolic/prove.h"

namespace atomcheck::mutation {
namespace {

using engine::Observer;

// What check spends on each of a subject's two spaces by default.
constexpr check::Budget default_budget{.cases = 5'000, .schedules = 120};

struct FaultFound : std::exception {};

// Ends the campaign at its first fault, since further kinds add nothing to the score.
class UntilFault final : public engine::Runner {
 public:
  UntilFault(Runner& runner, const results::ResultBuilder& builder)
      : runner_(runner), builder_(builder) {}

  Engine engine() const override { return runner_.engine(); }
  const generate::Domain& domain() const override { return runner_.domain(); }
  std::uint64_t effort() const override { return runner_.effort(); }
  bool can_go_larger() const override { return runner_.can_go_larger(); }

  void run(std::span<const Case> cases, std::uint64_t seed, const Observer& observe) override {
    runner_.run(cases, seed, watched(observe));
  }

  void explore(std::span<const Case> cases, std::uint64_t seed, unsigned runs,
               const Observer& observe) override {
    runner_.explore(cases, seed, runs, watched(observe));
  }

 private:
  Observer watched(const Observer& observe) const {
    return [this, &observe](const Case& input, engine::Trial& trial) {
      if (builder_.has_fault()) throw FaultFound();
      return observe(input, trial);
    };
  }

  Runner& runner_;
  const results::ResultBuilder& builder_;
};

Result check_until_fault(const engine::Target& target, std::uint64_t seed) {
  engine::Simulation simulation(target, target.probe.kernels.at(0));
  results::ResultBuilder builder({});
  UntilFault runner(simulation, builder);
  triage::Triager triager(runner, simulation, builder, seed);
  triager.keep_cases_as_they_are();
  try {
    check::run_stages(runner, triager, builder, default_budget, seed, [](std::uint64_t) {});
  } catch (const FaultFound&) {  // NOLINT(bugprone-empty-catch): the builder holds it
  }
  return std::move(builder).close();
}

}  // namespace

Fate put_on_trial(const engine::Target& checked, const probe::Probe& proved, unsigned lanes,
                  std::uint64_t seed) {
  const Result result = check_until_fault(checked, seed);
  const probe::Kernel& kernel = proved.single_calls.at(0);
  const symbolic::Proof proof = symbolic::prove(ptx::Module(kernel.ptx).lower(kernel.entry),
                                                {kernel.space, proved.semantics}, {.lanes = lanes});

  const auto fault = std::ranges::find_if_not(result.findings, is_caveat, &Finding::kind);
  Fate fate{fault != result.findings.end(), proof.is_complete(), result.reason};
  if (fate.killed) fate.detail = name_of(fault->kind);
  for (const symbolic::Conclusion& conclusion : proof.conclusions) {
    if (fate.detail.empty()) fate.detail = conclusion.result.reason;
  }
  return fate;
}

}  // namespace atomcheck::mutation
