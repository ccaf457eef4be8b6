#include "trial.h"

#include <algorithm>

#include "campaign/stages.h"
#include "model/names.h"
#include "prove/prove.h"
#include "ptx/module.h"

namespace atomcheck::mutation {
namespace {

using campaign::Observer;

// What check spends on each of a subject's two spaces by default.
constexpr campaign::Budget default_budget{.cases = 5'000, .schedules = 120};

struct FaultFound : std::exception {};

// Ends the campaign at its first fault, since further kinds add nothing to the score.
class UntilFault final : public campaign::Runner {
 public:
  UntilFault(Runner& runner, const campaign::Ledger& ledger) : runner_(runner), ledger_(ledger) {}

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
    return [this, &observe](const Case& input, campaign::Trial& trial) {
      if (ledger_.has_fault()) throw FaultFound();
      return observe(input, trial);
    };
  }

  Runner& runner_;
  const campaign::Ledger& ledger_;
};

Result check_until_fault(const campaign::Target& target, std::uint64_t seed) {
  campaign::Simulation simulation(target, target.probe.kernels.at(0));
  campaign::Ledger ledger({});
  UntilFault runner(simulation, ledger);
  campaign::Examiner examiner(runner, simulation, ledger, seed);
  examiner.keep_cases_as_they_are();
  try {
    campaign::run_stages(runner, examiner, ledger, default_budget, seed, [](std::uint64_t) {});
  } catch (const FaultFound&) {  // NOLINT(bugprone-empty-catch): the ledger holds it
  }
  return std::move(ledger).close();
}

}  // namespace

Fate put_on_trial(const campaign::Target& checked, const subject::Probe& proved,
                  std::uint64_t seed) {
  const Result result = check_until_fault(checked, seed);
  const subject::Kernel& kernel = proved.kernels.at(0);
  const prove::Proof proof =
      prove::prove(ptx::Module(kernel.ptx).lower(kernel.entry), kernel.space, proved.semantics);

  const auto fault = std::ranges::find_if_not(result.findings, is_caveat, &Finding::kind);
  Fate fate{fault != result.findings.end(), proof.is_complete(), result.reason};
  if (fate.killed) fate.detail = name_of(fault->kind);
  for (const prove::Conclusion& conclusion : proof.conclusions) {
    if (fate.detail.empty()) fate.detail = conclusion.result.reason;
  }
  return fate;
}

}  // namespace atomcheck::mutation
