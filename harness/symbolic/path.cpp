#include "symbolic/path.h"

#include <algorithm>
#include <bit>
#include <iterator>

namespace atomcheck::symbolic {
namespace {

void absorb(Path& path, const Path& other, std::span<const ir::Register> live) {
  Terms& terms = path.terms();
  const auto [mine, theirs] =
      std::mismatch(path.facts.begin(), path.facts.end(), other.facts.begin(), other.facts.end());
  const Term is_mine = all_of(terms, {mine, path.facts.end()});
  const Term is_theirs = all_of(terms, {theirs, other.facts.end()});
  path.facts.erase(mine, path.facts.end());
  assume(path, is_mine | is_theirs);

  for (const ir::Register index : live) {
    path.registers[index] = select(is_mine, path.registers[index], other.registers[index]);
  }
  path.unknowns.skip_those_of(other.unknowns);
  path.local.merge(is_mine, other.local, path.unknowns);
  std::erase_if(path.pinned, [&](const auto& pin) {
    const auto found = other.pinned.find(pin.first);
    return found == other.pinned.end() || found->second != pin.second;
  });
  path.steps = std::max(path.steps, other.steps);
  path.waits = std::max(path.waits, other.waits);
  path.facts_checked = std::min(path.facts_checked, path.facts.size());
  path.released &= other.released;
  path.has_full_fence &= other.has_full_fence;
  if (path.clock != other.clock || path.clock_reads != other.clock_reads) path.clock_reads.clear();
  path.comparisons.resize(std::ranges::mismatch(path.comparisons, other.comparisons, {},
                                                &Comparison::instruction, &Comparison::instruction)
                              .in1 -
                          path.comparisons.begin());
}

bool can_merge(const Path& path, const Path& other) {
  return other.accesses == path.accesses && other.acquisitions == path.acquisitions &&
         other.result == path.result && other.section == path.section &&
         other.ticket == path.ticket && other.locks_taken == path.locks_taken &&
         other.other_cells == path.other_cells && (!path.undisturbed || other.waits == path.waits);
}

}  // namespace

std::vector<unsigned> members_of(CallerSet group) {
  std::vector<unsigned> members;
  members.reserve(std::popcount(group));
  for (; group != 0; group &= group - 1) members.push_back(std::countr_zero(group));
  return members;
}

Paths only(Path path) {
  Paths paths;
  paths.push_back(std::move(path));
  return paths;
}

Thread& Path::thread_to_change(unsigned index) {
  if (index == caller) return *this;
  if (lanes[index].use_count() > 1) lanes[index] = std::make_shared<Thread>(*lanes[index]);
  return *lanes[index];
}

void switch_to(Path& path, unsigned caller) {
  if (caller == path.caller) return;
  const unsigned previous = path.caller;
  std::swap<Thread>(path, path.thread_to_change(caller));
  std::swap(path.lanes[previous], path.lanes[caller]);
}

void excuse(Path& path, unsigned caller) {
  path.thread_to_change(caller).activity = Activity::ended;
  path.excused |= bit_of(caller);
}

Term value_of(const Thread& thread, Terms& terms, const ir::Operand& operand) {
  if (operand.source != ir::no_register) return thread.registers[operand.source];
  return terms.constant(operand.constant);
}

Term value_of(const Path& path, const ir::Operand& operand) {
  return value_of(path, path.terms(), operand);
}

bool states(const Path& path, Term fact) {
  return fact->is(1) || std::find(path.facts.begin(), path.facts.end(), fact) != path.facts.end();
}

Term decided(const Path& path, Term value) {
  if (value->width != 1 || value->is_constant()) return value;
  if (states(path, value)) return path.terms().constant(1);
  return states(path, !value) ? path.terms().constant(0) : value;
}

void append(Paths& paths, Paths more) {
  std::move(more.begin(), more.end(), std::back_inserter(paths));
}

Term condition_of(const Path& path) {
  return all_of(path.terms(), path.facts);
}

void assume(Path& path, Term fact) {
  if (!states(path, fact)) path.facts.push_back(fact);
}

std::optional<Path> assuming(const Path& path, Term fact) {
  if (states(path, !fact)) return std::nullopt;
  Path narrowed = path;
  assume(narrowed, fact);
  return narrowed;
}

Path stuck(Path path, std::string reason) {
  path.stage = Stage::stuck;
  path.reason = std::move(reason);
  return path;
}

Term has_changed_memory(const Path& path) {
  Term changed = path.terms().constant(Bits{path.locks_taken != path.locks_at_change});
  for (const Access& access : std::span(path.accesses).subspan(path.accesses_at_change)) {
    changed = changed | !equal(access.before, access.after);
  }
  return changed;
}

Paths merged(Paths paths, ir::Label label, std::span<const ir::Register> live) {
  const auto waits = [&](const Path& path) {
    return path.stage == Stage::running && path.next == label;
  };
  Paths fewer;
  for (Path& path : paths) {
    const auto twin = std::find_if(fewer.begin(), fewer.end(), [&](const Path& other) {
      return waits(path) && waits(other) && can_merge(path, other);
    });
    if (twin == fewer.end()) {
      fewer.push_back(std::move(path));
    } else {
      absorb(*twin, path, live);
    }
  }
  return fewer;
}

}  // namespace atomcheck::symbolic
