#include "sim/flow.h"

#include <algorithm>
#include <optional>
#include <unordered_set>
#include <utility>

#include "ir/evaluate.h"

namespace atomcheck::sim {
namespace {

using Labels = std::vector<ir::Label>;

bool has_no_effect(const ir::Program& program, ir::Label label) {
  return ir::is_one_of<ir::Compute, ir::ReadSpecial, ir::ReadParameter, ir::Yield>(program, label);
}

// The instructions on the way from `start` to `end`, or nothing if `accept` refuses one of them.
template <typename Accept>
std::optional<Labels> region_between(const ir::Program& program, ir::Label start, ir::Label end,
                                     Accept accept) {
  Labels region;
  Labels pending{start};
  std::unordered_set<ir::Label> seen{end};
  while (!pending.empty()) {
    const ir::Label label = pending.back();
    pending.pop_back();
    if (!seen.insert(label).second) continue;
    if (!accept(label)) return std::nullopt;
    region.push_back(label);
    for (const ir::Label next : successors_of(program, label)) pending.push_back(next);
  }
  return region;
}

enum class Loops : std::uint8_t { matter, are_delays };

// What a branch chooses between, if that is free of effects. Such a branch is no more than a
// select: it matters only if a result in there does.
std::optional<Labels> harmless_region_of(const ir::Program& program, ir::Label label, Loops loops) {
  const auto* branch = std::get_if<ir::Branch>(&program.code[label].action);
  if (branch == nullptr || branch->predicate == ir::no_register) return std::nullopt;
  if (branch->reconverge == ir::no_label || branch->reconverge == label) return std::nullopt;
  return region_between(program, label, branch->reconverge, [&](ir::Label inner) {
    const auto* jump = std::get_if<ir::Branch>(&program.code[inner].action);
    if (jump == nullptr) return has_no_effect(program, inner);
    return jump->target > inner || loops == Loops::are_delays;
  });
}

// Follows each register backwards from the instructions that need it to those that write it.
class Slicer {
 public:
  explicit Slicer(const ir::Program& program)
      : predecessors_(program.code.size()), deciders_(program.code.size()) {
    slice_.instructions.resize(program.code.size());
    slice_.registers.resize(program.code.size());
    slice_.in_delay.resize(program.code.size());
    for (ir::Label label = 0; label < program.code.size(); ++label) {
      dataflow_.push_back(ir::dataflow_of(program.code[label].action));
      for (const ir::Label next : successors_of(program, label)) {
        predecessors_[next].push_back(label);
      }
    }
  }

  void add_decider(ir::Label branch, const Labels& region) {
    for (const ir::Label label : region) {
      deciders_[label].push_back(branch);
      slice_.in_delay[label] = true;
    }
  }

  void need(ir::Label label) {
    if (slice_.instructions[label]) return;
    slice_.instructions[label] = true;
    for (const ir::Operand& operand : dataflow_[label].reads) {
      if (operand.source != ir::no_register) pending_.emplace_back(label, operand.source);
    }
    for (const ir::Label branch : deciders_[label]) need(branch);
  }

  Slice finish() {
    while (!pending_.empty()) {
      const auto [label, wanted] = pending_.back();
      pending_.pop_back();
      follow(label, wanted);
    }
    return std::move(slice_);
  }

 private:
  void follow(ir::Label label, ir::Register wanted) {
    std::vector<ir::Register>& live = slice_.registers[label];
    const auto position = std::ranges::lower_bound(live, wanted);
    if (position != live.end() && *position == wanted) return;
    live.insert(position, wanted);
    for (const ir::Label before : predecessors_[label]) {
      if (dataflow_[before].writes == wanted) {
        need(before);
      } else {
        pending_.emplace_back(before, wanted);
      }
    }
  }

  std::vector<ir::Dataflow> dataflow_;
  std::vector<Labels> predecessors_;
  std::vector<Labels> deciders_;  // the harmless branches that decide whether an instruction runs
  std::vector<std::pair<ir::Label, ir::Register>> pending_;
  Slice slice_;
};

Slice slice_where(Loops loops, const ir::Program& program) {
  Slicer slicer(program);
  Labels effects;
  for (ir::Label label = 0; label < program.code.size(); ++label) {
    if (const auto region = harmless_region_of(program, label, loops)) {
      slicer.add_decider(label, *region);
    } else if (!has_no_effect(program, label)) {
      effects.push_back(label);
    }
  }
  for (const ir::Label label : effects) slicer.need(label);
  return slicer.finish();
}

}  // namespace

std::vector<ir::Register> read_before_written(const ir::Program& program) {
  Slicer slicer(program);
  for (ir::Label label = 0; label < program.code.size(); ++label) slicer.need(label);
  return slicer.finish().registers.front();
}

Slice slice_of(const ir::Program& program) {
  Slice slice = slice_where(Loops::are_delays, program);
  Slice with_loops = slice_where(Loops::matter, program);
  for (ir::Label label = 0; label < program.code.size(); ++label) {
    if (slice.in_delay[label]) slice.registers[label] = std::move(with_loops.registers[label]);
  }
  return slice;
}

bool order_of_sides_matters(const ir::Program& program, ir::Label branch) {
  const ir::Label end = std::get<ir::Branch>(program.code[branch].action).reconverge;
  const auto is_unseen = [&](ir::Label label) {
    return !ir::is_one_of<ir::Load, ir::Store, ir::Atomic, ir::Barrier>(program, label);
  };
  return std::ranges::none_of(successors_of(program, branch), [&](ir::Label side) {
    return region_between(program, side, end, is_unseen).has_value();
  });
}

}  // namespace atomcheck::sim
