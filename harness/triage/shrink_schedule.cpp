#include "triage/shrink_schedule.h"

#include <algorithm>
#include <list>
#include <set>

#include "support/stop.h"

namespace atomcheck::triage {
namespace {

constexpr std::uint64_t schedule_shrinking_effort = 40'000'000;
constexpr unsigned runs_to_move_to_simulator = 4000;

// A recorded schedule names positions in a list, which all shift when one step goes. A plan names
// tasks, so what is left of it keeps its meaning.
struct Turn {
  sim::TaskId task = 0;
  std::vector<std::uint32_t> options;  // asked for before the next turn; missing ones are plain
};
using Plan = std::vector<Turn>;

// Options that are asked for before any task is picked belong to a first turn of no task.
constexpr sim::TaskId nobody = ~sim::TaskId{0};

class PlanRecorder final : public sim::Scheduler {
 public:
  explicit PlanRecorder(const std::vector<std::uint32_t>& schedule)
      : replay_(sim::replay_scheduler(schedule)) {}

  std::uint32_t pick_task(std::span<const sim::TaskId> runnable) override {
    const std::uint32_t position = replay_->pick_task(runnable);
    plan.push_back({runnable[position]});
    return position;
  }

  std::uint32_t pick_option(std::uint32_t options) override {
    return plan.back().options.emplace_back(replay_->pick_option(options));
  }

  Plan plan{{nobody}};

 private:
  std::unique_ptr<sim::Scheduler> replay_;
};

// Takes the first turn whose task can run. When there is none, each task runs for as long as it
// can.
class PlanFollower final : public sim::Scheduler {
 public:
  explicit PlanFollower(const Plan& plan) {
    for (const Turn& turn : plan) left_.push_back(&turn);
    if (!plan.empty() && plan.front().task == nobody) begin(left_.begin());
  }

  std::uint32_t pick_task(std::span<const sim::TaskId> runnable) override {
    std::set<sim::TaskId> blocked;
    for (auto turn = left_.begin(); turn != left_.end(); ++turn) {
      ++comparisons;
      if (!blocked.insert((*turn)->task).second) continue;
      const auto found = std::ranges::find(runnable, (*turn)->task);
      comparisons += (found - runnable.begin()) / 16;
      if (found == runnable.end()) continue;
      begin(turn);
      return static_cast<std::uint32_t>(found - runnable.begin());
    }
    options_ = {};
    return 0;
  }

  std::uint32_t pick_option(std::uint32_t options) override {
    if (options_.empty()) return 0;
    const std::uint32_t choice = std::min(options_.front(), options - 1);
    options_ = options_.subspan(1);
    return choice;
  }

  std::uint64_t comparisons = 0;  // work that the simulator does not count

 private:
  void begin(std::list<const Turn*>::iterator turn) {
    options_ = (*turn)->options;
    left_.erase(turn);
  }

  std::list<const Turn*> left_;
  std::span<const std::uint32_t> options_;
};

class ScheduleShrinker {
 public:
  ScheduleShrinker(Evidence evidence, engine::Simulation& simulation)
      : evidence_(std::move(evidence)),
        simulation_(simulation),
        effort_left_(schedule_shrinking_effort) {
    PlanRecorder recorder(evidence_.trial.schedule);
    simulation_.run_under(evidence_.input, recorder, evidence_.trial.allowed_stale_loads);
    plan_ = std::move(recorder.plan);
  }

  Evidence run() && {
    // A fault that needs no stale load is the plainer one.
    if (!take({})) take_without_options(0, plan_.size());
    for (std::size_t before = plan_.size() + 1; plan_.size() < before && effort_left_ > 0;) {
      before = plan_.size();
      drop_tasks();
      drop_turns();
      drop_options();
    }
    std::vector<std::uint32_t>& schedule = evidence_.trial.schedule;
    while (!schedule.empty() && schedule.back() == 0) schedule.pop_back();
    evidence_.steered = tasks();
    std::erase(evidence_.steered, nobody);
    return std::move(evidence_);
  }

 private:
  std::vector<sim::TaskId> tasks() const {
    std::set<sim::TaskId> all;
    for (const Turn& turn : plan_) all.insert(turn.task);
    return {all.begin(), all.end()};
  }

  // Keeps the plan if it shows the same kind of violation.
  bool take(Plan plan) {
    throw_if_stopped();
    PlanFollower follower(plan);
    const std::uint64_t before = simulation_.effort();
    engine::Trial trial =
        simulation_.run_under(evidence_.input, follower, evidence_.trial.allowed_stale_loads);
    effort_left_ -= std::min(effort_left_, simulation_.effort() - before + follower.comparisons);
    for (Violation& violation :
         judge_trial(simulation_.domain().semantics, {}, evidence_.input, trial).violations) {
      if (violation.kind != evidence_.violation.kind) continue;
      evidence_.trial = std::move(trial);
      evidence_.violation = std::move(violation);
      plan_ = std::move(plan);
      return true;
    }
    return false;
  }

  // Offers ranges of `count` things to `drop`, from the back, in halves, then quarters, and so on.
  void sweep(std::size_t count, const std::function<bool(std::size_t, std::size_t)>& drop,
             bool drop_removes) {
    for (std::size_t size = (count + 1) / 2; size > 0; size /= 2) {
      for (std::size_t end = count; end > 0 && effort_left_ > 0; end -= std::min(size, end)) {
        const std::size_t start = end - std::min(size, end);
        if (drop(start, end) && drop_removes) count -= end - start;
      }
    }
  }

  void drop_tasks() {
    std::vector<sim::TaskId> all = tasks();
    const auto drop = [&](std::size_t start, std::size_t end) {
      const auto first = all.begin() + static_cast<std::ptrdiff_t>(start);
      const auto last = all.begin() + static_cast<std::ptrdiff_t>(end);
      Plan plan = plan_;
      std::erase_if(plan, [&](const Turn& it) { return std::binary_search(first, last, it.task); });
      if (!take(std::move(plan))) return false;
      all.erase(first, last);
      return true;
    };
    sweep(all.size(), drop, true);
  }

  void drop_turns() {
    const auto drop = [&](std::size_t start, std::size_t end) {
      Plan plan = plan_;
      plan.erase(plan.begin() + static_cast<std::ptrdiff_t>(start),
                 plan.begin() + static_cast<std::ptrdiff_t>(end));
      return take(std::move(plan));
    };
    sweep(plan_.size(), drop, true);
  }

  bool take_without_options(std::size_t start, std::size_t end) {
    Plan plan = plan_;
    bool changed = false;
    for (Turn& turn : std::span(plan).subspan(start, end - start)) {
      changed |= std::ranges::any_of(turn.options, std::identity());
      turn.options.clear();
    }
    return changed && take(std::move(plan));
  }

  void drop_options() {
    sweep(plan_.size(), std::bind_front(&ScheduleShrinker::take_without_options, this), false);
  }

  Evidence evidence_;
  engine::Simulation& simulation_;
  std::uint64_t effort_left_;
  Plan plan_;
};

}  // namespace

Evidence shrink_schedule(Evidence evidence, engine::Simulation& simulation) {
  if (evidence.engine != Engine::sim) {
    std::optional<Evidence> simulated = find_evidence(
        simulation, {}, evidence.input, evidence.violation.kind, runs_to_move_to_simulator);
    if (!simulated) return evidence;
    evidence = std::move(*simulated);
  }
  return ScheduleShrinker(std::move(evidence), simulation).run();
}

}  // namespace atomcheck::triage
