// The simulated GPU. A step of a task is one action that other threads can see, and then all that
// the task can do unseen, so between steps every task stands before such an action or waits.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "model/case.h"
#include "sim/chooser.h"
#include "sim/code.h"
#include "sim/fingerprint.h"
#include "sim/interpreter.h"
#include "sim/journal.h"
#include "sim/lanes.h"
#include "sim/late_loads.h"
#include "sim/memory.h"
#include "sim/memory_model.h"
#include "sim/order_monitor.h"
#include "sim/simulator.h"
#include "sim/spin_detector.h"
#include "sim/task_set.h"

namespace atomcheck::sim {

// Thrown to end a run before every thread has exited.
struct Halt {
  Ending ending;
  std::string detail;
  std::optional<ir::Label> at;
  bool deadlocked = false;
};

inline constexpr unsigned barriers_per_block = 16;
inline constexpr TaskId no_task = ~TaskId{0};

enum class TaskState : std::uint8_t {
  woken,  // within a step only: on its way to its next action
  runnable,
  spinning,   // could run, but would only repeat itself
  gathering,  // could run, but waits for more lanes to reach an active_mask
  at_collective,
  at_barrier,
  exited,
};

struct Task {
  TaskId id = 0;
  std::uint32_t warp = 0;
  std::uint32_t block = 0;
  std::uint32_t first_thread = 0;  // of its warp
  Path path;
  TaskState state = TaskState::woken;
  bool preempted = false;  // it paused for lack of fuel, not before an action
  bool looped = false;     // since its last step began
  bool slept = false;
  bool has_late_loads = false;  // it has made the write at its pc, but not the loads before it
  std::int64_t fuel = 0;
  SpinDetector spin;
};

struct Thread {
  std::uint64_t latched = 0;  // what the first half of a split atomic read
  Pointer latched_from;
  Fingerprint local_memory;
  std::uint32_t retries = 0;  // in its current call
};

struct Warp {
  TaskId first_task = 0;
  LaneMask live = 0;
  LaneMask in_call = 0;
  std::array<LaneMask, barriers_per_block> at_barrier{};
  LaneMask missed_barrier = 0;  // in lock step: lanes that were elsewhere when the warp passed one

  // From sm_70 on.
  LaneMask runnable = 0;
  LaneMask at_collective = 0;
  LaneMask at_active_mask = 0;
  LaneMask gathering = 0;
};

struct BarrierState {
  LaneMask warps = 0;  // that have arrived
  std::uint32_t threads = 0;
  std::uint32_t votes = 0;
};

struct Block {
  LaneMask live_warps = 0;
  LaneMask barriers_in_use = 0;
  TaskId mid_atomic = no_task;  // between the read and the write of a block-scope atomic
  std::array<BarrierState, barriers_per_block> barriers;
  std::array<View, barriers_per_block> known_at_barrier;
  View known_at_exit;  // exited threads count as arrived
};

inline std::uint64_t value_in(std::uint64_t granule, const Place& place, const Op& op) {
  return (granule >> place.shift()) & op.mask;
}

// Running totals.
struct Activity {
  std::uint64_t progress = 0;  // calls that ended and threads that exited
  std::uint64_t steps_since_progress = 0;
  std::uint64_t changes = 0;       // to global and shared memory
  std::uint64_t interactions = 0;  // other actions whose outcome may depend on the schedule
  std::uint64_t clock_reads = 0;
  std::uint64_t clock_reads_that_matter = 0;
};

class Machine {
 public:
  explicit Machine(const ir::Program& program);

  // machine.cpp: tasks and their steps.
  void launch(const launch::Image& image, Scheduler& scheduler, const Options& options, Run& run);
  void step_by_schedule();
  void step(TaskId id);
  void set_regime(Regime regime);
  void abandon_calls();
  void keep_variables() { memory_.keep_variables(); }

  bool finished() const { return live_threads_ == 0; }
  std::span<const TaskId> runnable() const { return runnable_.members(); }
  const std::vector<Task>& tasks() const { return tasks_; }
  std::uint32_t threads_in_calls() const { return threads_in_calls_; }
  bool in_call(const Task& task) const { return lanes_in_call(task) != 0; }
  bool in_delay(const Task& task) const {
    return task.preempted && code_.slice.in_delay[task.path.pc];
  }
  const Options& options() const { return options_; }
  const Activity& activity() const { return activity_; }
  LaneMask lanes_held_in_calls(const Task& task) const {
    return lock_step_ ? warps_[task.warp].in_call & ~task.path.lanes : 0;
  }
  const Memory& memory() const { return memory_; }
  Journal& journal() { return journal_; }
  Random& rng() { return chooser_.rng(); }

  // ordering.cpp: once all threads have exited, reports calls that lack the order they claim.
  void hold_to_claim();

  // recurrence.cpp: the state that can affect control or memory. Fingerprints can be compared
  // while the scheduler is not in charge. The first is cheap, and covers only the running lanes.
  Fingerprint partial_fingerprint() const;
  Fingerprint full_fingerprint() const;
  std::uint64_t hash_of(const Task& task) const;

 private:
  struct LaneOrder {
    std::array<std::uint8_t, warp_size> lanes;
    unsigned count = 0;
  };

  struct UniformLoad {
    Pointer pointer;
    LaneMask lanes = 0;  // that have made it
  };

  // machine.cpp
  void add_warp(const launch::Image& image, std::uint32_t block, std::uint32_t index_in_block);
  Effect opening_effect(const Task& task) const;
  void set_state(Task& task, TaskState state);
  void wake(Task& task);
  void advance_woken();

  // execute.cpp
  void advance(Task& task, bool may_act);
  bool is_scheduling_point(const Task& task, const Op& op) const;
  bool execute(Task& task, const Op& op);
  void diverge(Task& task, const Op& op);
  bool take_next_path(Task& task);
  void begin_calls(Task& task);
  void end_calls(Task& task);
  bool exit(Task& task);
  void trace(const Task& task, EventKind kind);

  // recurrence.cpp
  void pause(Task& task);
  void wake_spinners(Footprint changed);
  void digest_lanes(Digest& digest, const Task& task, ir::Label pc, LaneMask lanes) const;
  void digest_task(Digest& digest, const Task& task) const;

  // access.cpp
  Place locate(const Task& task, unsigned lane, const Op& op);
  [[noreturn]] void fault(const Task& task, unsigned lane, const Op& op, Ending ending,
                          std::string_view problem);
  void load(Task& task, const Op& op);
  Version read(Task& task, unsigned lane, const Place& place, const Op& op,
               std::optional<std::uint32_t>& age);
  void store(Task& task, const Op& op);
  bool atomic(Task& task, const Op& op);
  bool splits(const Task& task, const Op& op) const;
  void atomic_lane(Task& task, unsigned lane, const Op& op, bool split,
                   std::optional<std::uint32_t>& age);
  std::optional<std::uint64_t> atomic_result(const Task& task, unsigned lane, const Place& place,
                                             const Op& op, std::uint64_t old) const;
  LaneOrder landing_order(const Task& task, const Op& op);
  bool write(const Task& task, unsigned lane, const Place& place, const Op& op,
             const Version& version, std::uint64_t value);
  bool note_access(Task& task, unsigned lane, const Place& place, const Op& op, bool changed);
  void trace_access(const Task& task, unsigned lane, const Place& place, const Version& version,
                    Event event);

  // late_loads.cpp
  bool passes_only_other_bytes(const Task& task, const LateLoad& late) const;
  bool delays_loads(const Task& task);
  void make_late_loads(Task& task);

  // ordering.cpp
  Access access_of(const Task& task, unsigned lane, const Place& place, const Op& op) const;
  bool is_plain_load(const Op& op, const Place& place) const;
  bool caches_never_refresh();
  std::optional<Version> version_at_launch(const Place& place, const Op& op);
  Version choose_version(Task& task, unsigned lane, const Place& place, const Op& op,
                         std::optional<std::uint32_t>& age);
  void perform(const Task& task, unsigned lane, const Place& place, const Op& op,
               const Version& version, std::optional<std::uint64_t> written);
  void fence(Task& task, const Op& op);
  void share_views(const Task& member, LaneMask group);
  void note_meeting(const Task& member, LaneMask lanes);

  // undefined.cpp
  void note_undefined(const Task& member, unsigned lane, std::string_view problem);
  void check_global_only(const Task& task, unsigned lane, const Place& place, const Op& op);
  void check_masks(const Task& task, const Op& op);
  void check_barrier(const Task& task, std::uint32_t threads);

  // collective.cpp
  bool collective(Task& task);
  void try_collective(const Task& task);
  void exchange(const Task& member, LaneMask group);
  LaneMask named_lanes(const Task& member, unsigned lane) const;
  bool active_mask(Task& task);
  LaneMask choose_company(LaneMask self, LaneMask others);
  void stop_gathering(const Task& member);
  void take_part(const Task& member, LaneMask lanes);

  // trap.cpp
  Halt trapped(const Task& task);

  // barrier.cpp
  bool barrier(Task& task, const Op& op);
  void try_barrier(const Task& member, unsigned number);
  void release_warp(std::uint32_t warp, unsigned number, const BarrierState& state);

  static Actor actor_of(const Task& task) { return {task.id, task.block}; }
  bool spans_blocks(const Op& op) const { return op.scope >= options_.scope_of_launch; }
  bool uses_model() const { return options_.stale_loads || options_.claim; }
  bool is_modelled(const Task& task, unsigned lane, const Place& place) const {
    return uses_model() && place.pointer.space != ir::Space::local && in_call(task, lane);
  }
  LaneMask lanes_in_call(const Task& task) const {
    return warps_[task.warp].in_call & task.path.lanes;
  }
  bool in_call(const Task& member, unsigned lane) const {
    return (warps_[member.warp].in_call & lane_bit(lane)) != 0;
  }
  TaskId task_of(std::uint32_t warp, unsigned lane) const {
    return warps_[warp].first_task + (lock_step_ ? 0 : lane);
  }
  Pointer pointer_of(const Task& task, unsigned lane, const Op& op) const {
    return resolve(op.space, registers(task, lane)[op.a] + op.immediate);
  }
  ir::Label pc_of(const Task& member, unsigned lane) const {
    return tasks_[task_of(member.warp, lane)].path.pc;
  }
  std::uint64_t* registers(const Task& member, unsigned lane) {
    return &registers_[std::size_t{member.first_thread + lane} * code_.slots];
  }
  const std::uint64_t* registers(const Task& member, unsigned lane) const {
    return &registers_[std::size_t{member.first_thread + lane} * code_.slots];
  }

  const Code code_;
  const std::map<ir::Label, std::vector<LateLoad>> late_loads_ = late_loads_of(code_.program);
  const bool lock_step_;
  Memory memory_;
  MemoryModel model_{lock_step_};
  OrderMonitor monitor_{model_};
  Journal journal_;
  Chooser chooser_;

  Options options_;
  Run* run_ = nullptr;
  std::uint32_t threads_per_block_ = 0;
  std::uint32_t warps_per_block_ = 0;

  std::vector<std::uint64_t> registers_;
  std::vector<Thread> threads_;
  std::vector<Task> tasks_;
  std::vector<Warp> warps_;
  std::vector<std::vector<Path>> waiting_paths_;  // each warp's reconvergence stack
  std::vector<Block> blocks_;

  std::optional<bool> caches_never_refresh_;  // those that ld.global.nc and ldu read through
  std::vector<std::pair<Pointer, Version>> stale_in_warp_;  // of the load under way
  std::map<std::pair<std::uint32_t, ir::Label>, UniformLoad> uniform_loads_;  // by warp and ldu

  TaskSet runnable_;
  std::vector<TaskId> woken_;
  std::vector<TaskId> preempted_;
  std::vector<TaskId> spinners_;
  Footprint watched_by_spinners_ = 0;

  std::uint32_t live_threads_ = 0;
  std::uint32_t threads_in_calls_ = 0;
  Activity activity_;
  TaskId last_scheduled_ = no_task;
  Effect effect_;                   // of all that has happened since that task was picked
  Fingerprint memory_fingerprint_;  // of the changes made while the scheduler was not in charge
};

}  // namespace atomcheck::sim
