#include "fuzz/track.h"

#include <fmt/format.h>

#include <algorithm>

#include "campaign/verdict.h"
#include "generate/mutate.h"
#include "model/names.h"
#include "ptx/module.h"
#include "support/hash.h"

namespace atomcheck::fuzz {

Track::Track(const campaign::Target& target, Setting& setting)
    : target_(target), setting_(setting), stocks_(target.probe.kernels.size()) {
  const std::string simulator(campaign::simulator_name);
  accounts_.emplace_back(campaign::blank_result(target, Engine::sim, simulator), stocks_.size());
  for (const campaign::GpuPool* model : setting.fleet.models()) {
    accounts_.emplace_back(campaign::blank_result(target, Engine::gpu, model->info().name),
                           stocks_.size());
  }
}

void Track::take_simulator_turn(std::size_t kernel) {
  take_turn(accounts_[0], kernel, take_on_simulator);
}

// The simulator goes first: what it finds decides how carefully kernels are launched.
void Track::take_gpu_turn(std::size_t kernel, std::size_t model, gpu::Device& device) {
  const Course& simulated = accounts_[0].courses[kernel];
  std::unique_lock lock(mutex_);
  if (!simulated.is_open) {
    lock.unlock();
    take_simulator_turn(kernel);
    lock.lock();
  }
  if (!simulated.is_open) return;
  const KindSet found = accounts_[0].ledger.kinds_in(target_.probe.kernels[kernel].space);
  const Policy fallback = simulated.policy;
  lock.unlock();

  take_turn(accounts_[1 + model], kernel, [&](Turn& turn, campaign::Simulation& simulation) {
    if (turn.is_opening()) turn.policy = fallback;
    take_on_gpu(turn, simulation, device, found);
  });
}

// A simulation is made anew for each turn, so that memory does not grow with the subjects.
void Track::take_turn(Account& account, std::size_t kernel, const Take& take) {
  std::unique_lock opening(account.courses[kernel].opening);
  if (setting_.must_stop()) return;
  try {
    campaign::Simulation simulation(target_, target_.probe.kernels[kernel]);
    Turn turn = begin_turn(account, kernel, simulation);
    if (!turn.is_opening()) opening.unlock();
    take(turn, simulation);
    end_turn(account, kernel, std::move(turn));
  } catch (const ptx::SyntaxError& error) {
    const std::scoped_lock lock(mutex_);
    const std::string reason = fmt::format("its PTX cannot be read: {}", error.what());
    for (Account& each : accounts_)
      each.ledger.count_trial({.history = {Ending::inconclusive, reason}});
  }
}

Turn Track::begin_turn(Account& account, std::size_t kernel,
                       const campaign::Simulation& simulation) {
  const std::scoped_lock lock(mutex_);
  std::optional<Stock>& stock = stocks_[kernel];
  if (!stock) stock.emplace(simulation, setting_.corpus);
  Course& course = account.courses[kernel];
  const std::uint64_t stream =
      hash_bytes(fmt::format("{} {} {} {}", target_.subject.name, name_of(target_.arch),
                             name_of(simulation.kernel().space), account.ledger.device()));
  Turn turn{.options = setting_.options,
            .shard = setting_.plan.shard,
            .must_stop = setting_.must_stop,
            .seed = mix(mix(setting_.options.seed, stream), course.turns),
            .number = course.turns++,
            .ledger = account.ledger.branch(),
            .policy = course.policy,
            .pool = stock->pool(),
            .has_stopped = course.has_stopped};
  if (!turn.is_opening()) return turn;

  for (const SavedFailure* saved : setting_.corpus.failures_to_run_on(target_.subject)) {
    if (generate::suits(simulation.domain(), saved->example.input))
      turn.saved_failures.push_back(saved);
  }
  if (&account == &accounts_[0]) {
    turn.saved_cases = stock->load(simulation.domain());
  } else {
    for (const std::shared_ptr<const Made>& made : turn.pool.cases()) {
      if (can_be_judged_on_a_gpu(made->input)) turn.saved_cases.push_back(*made);
    }
  }
  return turn;
}

void Track::end_turn(Account& account, std::size_t kernel, Turn turn) {
  {
    const std::scoped_lock lock(mutex_);
    Course& course = account.courses[kernel];
    course.policy = {course.policy.caveats | turn.policy.caveats, turn.policy.nan};
    course.is_open = true;
    course.has_stopped |= turn.has_stopped;
    account.dead_workers += turn.dead_workers;
    const bool has_news = !turn.ledger.findings().empty();
    account.ledger.absorb(std::move(turn.ledger));
    if (has_news) save_failures();
  }
  stocks_[kernel]->absorb(turn.pool);
}

// At once, since the run may be killed.
void Track::save_failures() {
  for (Result& result : results_while_locked()) {
    for (Finding& finding : result.findings) {
      if (!finding.fails()) continue;
      finding.case_file = setting_.corpus.keep_failure(finding.example.value());
      if (!case_files_.emplace(finding.kind, finding.case_file).second) continue;
      const std::scoped_lock lock(setting_.announcing);
      setting_.plan.on_failure(result, finding);
    }
  }
}

void Track::save_pools() {
  for (std::optional<Stock>& stock : stocks_) {
    if (stock) stock->save();
  }
}

Result Track::result_of(const Account& account) const {
  campaign::Ledger ledger = account.ledger;
  if (!std::ranges::all_of(account.courses, &Course::is_open)) {
    ledger.count_trial(
        {.history = {Ending::inconclusive, "the run ended before its turn; raise --time"}});
  }
  Result result = std::move(ledger).close();
  if (account.dead_workers > 0) {
    result.warnings.push_back(fmt::format(
        "launches that ran again because their GPU worker died: {}", account.dead_workers));
  }
  for (Finding& finding : result.findings) {
    if (case_files_.contains(finding.kind)) finding.case_file = case_files_.at(finding.kind);
  }
  return result;
}

std::vector<Result> Track::results_while_locked() const {
  const campaign::Options& options = setting_.options;
  std::vector<Result> on_gpus;
  for (std::size_t model = 0; model < setting_.fleet.models().size(); ++model) {
    const campaign::GpuPool& gpus = *setting_.fleet.models()[model];
    if (!target_.probe.error.empty()) {
      if (options.engines == campaign::Engines::gpu)
        on_gpus.push_back(result_of(accounts_[1 + model]));
    } else if (gpus.can_run(target_.arch)) {
      on_gpus.push_back(result_of(accounts_[1 + model]));
    } else if (campaign::demands_gpu(options.engines) && !setting_.fleet.can_run(target_.arch)) {
      on_gpus.push_back(campaign::mismatch_result(target_, gpus));
    }
  }
  Result on_simulator = result_of(accounts_[0]);
  const KindSet simulated = campaign::kinds_of(on_simulator);
  std::vector<Result> results =
      campaign::concluded(std::move(on_simulator), std::move(on_gpus), target_.subject, options);
  for (Result& result : results) campaign::hold_to_expectation(result, target_.subject, simulated);
  return results;
}

// A race that stays away tonight is not fixed, as long as the code is the same.
void Track::doubt_quiet_failures(std::vector<Result>& results) const {
  for (const SavedFailure* saved : setting_.corpus.failures_of(target_.subject)) {
    const Counterexample& example = saved->example;
    const Kind kind = example.violation.kind;
    const bool recurred = std::ranges::any_of(results, [&](const Result& result) {
      return result.verdict == Verdict::fail || campaign::kinds_of(result).contains(kind);
    });
    const bool is_same_code =
        example.arch == target_.arch && example.ptx_hash == target_.probe.ptx_hash;
    const bool counts =
        campaign::severity_of(kind, target_.subject, setting_.options) == Severity::fault;
    const bool is_settled_by_simulator =
        example.engine == Engine::sim && setting_.options.engines != campaign::Engines::gpu;
    if (recurred || !is_same_code || !counts || is_settled_by_simulator) continue;
    for (Result& result : results) {
      if (result.verdict != Verdict::pass) continue;
      result.verdict = Verdict::inconclusive;
      result.reason = fmt::format(
          "the {} in {} did not recur, but the code is unchanged; replay it, or delete it",
          name_of(kind), saved->file.string());
    }
  }
}

std::vector<Result> Track::results() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Result> results = results_while_locked();
  doubt_quiet_failures(results);
  for (Result& result : results) {
    for (const std::optional<Stock>& stock : stocks_) {
      if (stock && result.engine == Engine::sim) stock->pool().count_into(result.coverage);
    }
  }
  return results;
}

}  // namespace atomcheck::fuzz
