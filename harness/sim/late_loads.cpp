#include "sim/late_loads.h"

#include <algorithm>
#include <optional>
#include <set>

#include "ir/flow.h"
#include "sim/machine.h"

namespace atomcheck::sim {
namespace {

constexpr ir::Label most_instructions_passed = 64;

struct PassedAccess {
  ir::Register address;
  ir::Order order;
};

// Nothing for what is no access, or only a part of one.
std::optional<PassedAccess> as_access(const ir::Action& action) {
  return std::visit(
      [](const auto& each) -> std::optional<PassedAccess> {
        if constexpr (requires { each.address; }) {
          if (each.part == ir::Part::whole) return {{each.address.base.source, each.order}};
        }
        return std::nullopt;
      },
      action);
}

// Follows one load down the code for as long as it could just as well be made there.
class LoadMover {
 public:
  LoadMover(ir::Label label, const ir::Load& load)
      : late_{label}, dependent_{load.result}, needed_{load.address.base.source} {}

  const LateLoad& late() const { return late_; }

  bool pass(ir::Label label, const ir::Action& action) {
    const ir::Dataflow flow = ir::dataflow_of(action);
    const bool depends = std::ranges::any_of(
        flow.reads, [&](const ir::Operand& it) { return dependent_.contains(it.source); });
    if (const std::optional<PassedAccess> access = as_access(action)) {
      if (depends || ir::releases(access->order)) return false;
      late_.passed.push_back(label);
      needed_.insert(access->address);
    } else if (!std::holds_alternative<ir::Compute>(action)) {
      return false;
    } else if (depends) {
      late_.dependents.push_back(label);
      for (const ir::Operand& operand : flow.reads) needed_.insert(operand.source);
    }
    if (flow.writes == ir::no_register) return true;
    if (needed_.contains(flow.writes) || dependent_.contains(flow.writes)) return false;
    if (depends) dependent_.insert(flow.writes);
    return true;
  }

 private:
  LateLoad late_;
  std::set<ir::Register> dependent_;
  std::set<ir::Register> needed_;  // to do it all again, and to compare the addresses
};

bool can_be_late(const ir::Load& load) {
  return load.coherent && load.part == ir::Part::whole && !ir::acquires(load.order) &&
         load.address.space != ir::Space::local && load.result != ir::no_register &&
         load.result != load.address.base.source;
}

}  // namespace

std::map<ir::Label, std::vector<LateLoad>> late_loads_of(const ir::Program& program) {
  std::set<ir::Label> joins;
  for (const ir::Instruction& instruction : program.code) {
    if (const auto* branch = std::get_if<ir::Branch>(&instruction.action))
      joins.insert(branch->target);
  }
  std::map<ir::Label, std::vector<LateLoad>> found;
  for (ir::Label first = 0; first < program.code.size(); ++first) {
    const auto* load = std::get_if<ir::Load>(&program.code[first].action);
    if (load == nullptr || !can_be_late(*load)) continue;
    LoadMover mover(first, *load);
    for (ir::Label label = first + 1; label <= first + most_instructions_passed; ++label) {
      const ir::Action& action = program.code[label].action;
      if (joins.contains(label) || !mover.pass(label, action)) break;
      if (ir::is_one_of<ir::Store, ir::Atomic>(program, label) &&
          as_access(action)->order != ir::Order::weak) {
        found[label].push_back(mover.late());
      }
    }
  }
  return found;
}

// Lanes in lock step keep their order among each other too.
bool Machine::passes_only_other_bytes(const Task& task, const LateLoad& late) const {
  const Op& load = code_.ops[late.load];
  for (const unsigned lane : EachLane{task.path.lanes}) {
    const Pointer own = pointer_of(task, lane, load);
    if (own.space == ir::Space::local) return false;
    for (const ir::Label label : late.passed) {
      const Op& access = code_.ops[label];
      for (const unsigned other_lane : EachLane{task.path.lanes}) {
        const Pointer other = pointer_of(task, other_lane, access);
        if (own.space == other.space && own.address < other.address + access.size &&
            other.address < own.address + load.size) {
          return false;
        }
      }
    }
  }
  return true;
}

bool Machine::delays_loads(const Task& task) {
  if (!options_.stale_loads || !chooser_.is_scheduled() || !in_call(task)) return false;
  const auto loads = late_loads_.find(task.path.pc);
  return loads != late_loads_.end() &&
         std::ranges::any_of(loads->second,
                             [&](const auto& it) { return passes_only_other_bytes(task, it); }) &&
         chooser_.option(2) == 1;
}

void Machine::make_late_loads(Task& task) {
  const ir::Label write = task.path.pc;
  for (const LateLoad& late : late_loads_.at(write)) {
    if (!passes_only_other_bytes(task, late)) continue;
    task.path.pc = late.load;
    load(task, code_.ops[late.load]);
    for (const ir::Label label : late.dependents) {
      Path one{label, task.path.lanes, label + 1};
      interpret(code_, one, registers(task, 0), task.fuel, run_->outcomes);
    }
  }
  task.path.pc = write;
}

}  // namespace atomcheck::sim
