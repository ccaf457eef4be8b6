#include "sim/watchdog.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

namespace atomcheck::sim {
namespace {

// Where a task's turn ends in a perturbed round. The first two leave the others backed off, which
// is what a try-lock needs.
enum class Burst : std::uint8_t { until_sleep, until_loop, random };

constexpr std::array perturbations{Burst::until_sleep, Burst::until_loop, Burst::random,
                                   Burst::random};
constexpr std::uint64_t min_perturbed_rounds = 3;
constexpr std::uint64_t min_perturbed_bursts = 48;
constexpr unsigned max_delay_steps = 4096;

struct Cycle {
  std::uint64_t rounds = 0;
  bool depends_on_order = false;
};

class Watchdog {
 public:
  explicit Watchdog(Machine& machine) : machine_(machine), progress_(machine.activity().progress) {}

  void run() {
    std::optional<Cycle> cycle = find_cycle();
    if (!cycle) return;
    const Halt hang = describe_hang();
    for (const Burst burst : perturbations) {
      if (!cycle->depends_on_order) break;
      perturb(burst, *cycle);
      cycle = find_cycle();
      if (!cycle) return;
    }
    machine_.journal().show_turn();
    throw Halt(hang);
  }

 private:
  bool made_progress() const { return machine_.activity().progress != progress_; }
  bool can_step(TaskId id) const {
    return !made_progress() && machine_.tasks()[id].state == TaskState::runnable;
  }

  void list_runnable() {
    order_.assign(machine_.runnable().begin(), machine_.runnable().end());
    std::ranges::sort(order_);
  }

  // Brent's algorithm over rounds in which every runnable task steps. Nothing if a call ends first.
  std::optional<Cycle> find_cycle() {
    machine_.set_regime(Regime::regular);
    for (std::uint64_t limit = 1; !made_progress(); limit *= 2) {
      const Fingerprint partial = machine_.partial_fingerprint();
      const Fingerprint full = machine_.full_fingerprint();
      const Activity before = machine_.activity();
      machine_.journal().begin_turn();
      for (std::uint64_t rounds = 1; rounds <= limit; ++rounds) {
        run_round();
        if (made_progress()) break;
        if (machine_.partial_fingerprint() != partial || machine_.full_fingerprint() != full)
          continue;
        machine_.journal().end_turn();
        const Activity& after = machine_.activity();
        return Cycle{rounds,
                     after.changes != before.changes || after.interactions != before.interactions};
      }
    }
    return std::nullopt;
  }

  void run_round() {
    list_runnable();
    if (order_.empty()) throw describe_deadlock();
    for (const TaskId id : order_) {
      if (can_step(id)) step(id);
    }
  }

  // States recur only outside delay loops, so a step goes on to the end of one that is going
  // somewhere.
  void step(TaskId id) {
    const Task& task = machine_.tasks()[id];
    machine_.step(id);
    for (unsigned extra = 0; extra < max_delay_steps && machine_.in_delay(task); ++extra) {
      const std::uint64_t before = machine_.hash_of(task);
      machine_.step(id);
      if (machine_.hash_of(task) == before) return;
    }
  }

  // Real hardware is never perfectly regular, so a livelock has to survive this too.
  void perturb(Burst burst, const Cycle& cycle) {
    machine_.set_regime(Regime::perturbed);
    const std::uint64_t longest = 2 * cycle.rounds + 8;
    std::uint64_t bursts = 0;
    for (std::uint64_t round = 0; round < min_perturbed_rounds || bursts < min_perturbed_bursts;
         ++round) {
      list_runnable();
      if (order_.empty() || made_progress()) return;
      for (std::size_t left = order_.size(); left > 0; --left, ++bursts) {
        std::swap(order_[machine_.rng().below(left)], order_[left - 1]);
        run_burst(order_[left - 1], burst, longest);
      }
    }
  }

  void run_burst(TaskId id, Burst burst, std::uint64_t longest) {
    const Task& task = machine_.tasks()[id];
    const std::uint64_t length = burst == Burst::random ? machine_.rng().below(longest) : longest;
    for (std::uint64_t steps = 0; steps < length && can_step(id); ++steps) {
      step(id);
      if (burst == Burst::until_sleep && task.slept) return;
      if (burst == Burst::until_loop && task.looped) return;
    }
  }

  // The first of the tasks that best explain the hang.
  template <typename Blame>
  const Task& culprit(Blame blame) const {
    return *std::ranges::max_element(machine_.tasks(), {}, [&](const Task& task) {
      return std::pair(blame(task), machine_.in_call(task));
    });
  }

  static std::uint32_t thread_of(const Task& task) {
    return task.first_thread + first_lane(task.path.lanes);
  }

  Halt describe_hang() const {
    const Task& task = culprit([&](const Task& it) {
      return std::pair(it.state == TaskState::runnable, machine_.lanes_held_in_calls(it) != 0);
    });
    std::string detail =
        fmt::format("thread {} loops forever, through the same states", thread_of(task));
    if (const LaneMask held = machine_.lanes_held_in_calls(task); held != 0) {
      detail +=
          fmt::format(", while thread {} of its lock-step warp waits for it to leave the loop",
                      task.first_thread + first_lane(held));
    }
    return {Ending::hang, detail, task.path.pc};
  }

  Halt describe_deadlock() const {
    const Task& task = culprit([](const Task& it) { return it.state != TaskState::exited; });
    const bool at_barrier = task.state == TaskState::at_barrier;
    return {Ending::hang,
            fmt::format("thread {} waits at a {} for threads that never come", thread_of(task),
                        at_barrier ? "barrier" : "warp collective"),
            task.path.pc, true};
  }

  Machine& machine_;
  std::uint64_t progress_;
  std::vector<TaskId> order_;
};

}  // namespace

void resolve_stall(Machine& machine) {
  machine.journal().forget_turn();
  Watchdog(machine).run();
  machine.set_regime(Regime::scheduled);
}

}  // namespace atomcheck::sim
