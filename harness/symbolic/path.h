// One way through the calls under proof: their state, the condition for getting there, and the
// accesses that they made.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ir/program.h"
#include "symbolic/wide.h"

namespace atomcheck::symbolic {

// A bit for each of a claim's callers.
using CallerSet = std::uint32_t;

constexpr CallerSet bit_of(unsigned caller) {
  return CallerSet{1} << caller;
}

std::vector<unsigned> members_of(CallerSet group);

// An access to memory at or near the target. Several that no caller can come between, as under a
// lock, are followed by one of size 0 that sums them up.
struct Access {
  ir::Label instruction = 0;
  std::int64_t offset = 0;  // from the target
  unsigned size = 0;
  unsigned alignment = 0;
  bool strong = false;  // atomic with respect to every caller
  bool writes = false;
  bool assumed = false;  // it is checked on other paths
  bool is_summed_up = false;
  bool may_miss_own_writes = false;
  Term before, after;  // the bytes accessed
  Wide target_before, target_after;

  bool reads = true;       // in the memory model's sense, which a store and a reduction do not
  CallerSet releases = 0;  // the calls that it does so for
  CallerSet acquires = 0;
  bool follows_full_fence = false;

  unsigned caller = 0;
  CallerSet begun = 0;    // the calls that must have begun before it
  CallerSet awaited = 0;  // those that cannot end before it

  bool operator==(const Access&) const = default;
};

enum class Stage : std::uint8_t {
  running,
  paused,    // its lane has ended or waits for others, or a delay loop has turned
  asking,    // its lane has come to ask which are active: see lane_pool.h
  retrying,  // back at the head of a loop that has accessed memory
  returned,
  trapped,
  covered,   // it goes round again, and the induction speaks for the rest
  spinning,  // it is still retrying after many rounds with no other thread at work
  stuck,     // the prover cannot follow it any further
};

// Why a path is being followed.
enum class Pursuit : std::uint8_t { check, hypothesis, progress };

enum class Activity : std::uint8_t { runs, waits, ended };

// In lock step, a branch whose sides have not met again yet.
struct Divergence {
  ir::Label reconverge = 0;
  std::vector<std::pair<ir::Label, bool>> turns;

  bool operator==(const Divergence&) const = default;
};

// What belongs to one call.
struct Thread {
  unsigned caller = 0;
  ir::Label next = 0;
  Activity activity = Activity::runs;
  std::vector<Term> registers;
  Bytes local;
  std::optional<Wide> result;

  CallerSet synchronised = 0;  // the calls whose start happens before this point
  CallerSet released = 0;      // by a fence
  bool has_full_fence = false;
  CallerSet heard_from = 0;
  std::vector<Divergence> divergences;

  std::map<ir::Label, unsigned> waits_at;  // Path::waits on last passing a loop's head
  unsigned steps = 0;                      // since the last access
};

// A lock that the call holds.
struct CriticalSection {
  Term word;  // what the call wrote to take it
  Wide found;
  Wide left;  // the target's value now
  bool has_acquired = false;
  bool has_released = false;

  bool operator==(const CriticalSection&) const = default;
};

// Calls that have taken effect at a read, which has yet to acquire for them.
struct Acquisition {
  unsigned reader = 0;
  CallerSet calls = 0;
  CallerSet acquires = 0;  // as for an access

  bool operator==(const Acquisition&) const = default;
};

// The operands of a comparison, in a delay loop.
struct Comparison {
  ir::Label instruction = 0;
  Term left;
  Term right;
};

// Its base is the call that runs now.
struct Path : Thread {
  Unknowns unknowns;
  // By caller, and null for the one that runs. Copies of a path share them until one changes.
  std::vector<std::shared_ptr<Thread>> lanes;
  std::vector<Term> facts;
  std::vector<Access> accesses;
  CallerSet excused = 0;  // calls that have been checked, or are on other paths
  // By caller and cell: what a call that has been shown to take effect there must return.
  std::map<std::pair<unsigned, unsigned>, Wide> due;
  std::vector<Acquisition> acquisitions;
  bool has_reassociated = false;  // for such a call
  bool has_met = false;
  // The head of the loop that is being retried. Lanes that retry together stop once all of them
  // wait.
  ir::Label retried = ir::no_label;

  Stage stage = Stage::running;
  std::string reason;  // for a path that is trapped or stuck
  Pursuit pursuit = Pursuit::check;
  bool generalised = false;          // it starts from a state that no call may be able to reach
  std::optional<Bytes> undisturbed;  // the target's memory, while no other thread changes it
  std::map<std::pair<Term, unsigned>, Term> other_cells;  // meanwhile, by address and size

  std::optional<Term> ticket;  // for a lock, until its turn comes
  std::optional<CriticalSection> section;
  unsigned locks_taken = 0;

  std::map<Term, Term> pinned;  // addresses and the like, which the facts give one value
  ir::Special clock = ir::Special::clock;
  std::vector<Term> clock_reads;  // since another was read
  std::vector<Comparison> comparisons;
  unsigned waits = 0;  // accesses that a loop might be retrying

  // The induction starts afresh after each round that changes memory.
  unsigned changes = 0;
  std::size_t accesses_at_change = 0;
  unsigned locks_at_change = 0;
  std::size_t facts_checked = 0;   // so many are known not to contradict each other
  std::size_t facts_in_state = 0;  // with any more, lanes stop so that states can be compared

  const Thread& thread(unsigned index) const {
    return index == caller ? *this : std::as_const(*lanes[index]);
  }
  Thread& thread_to_change(unsigned index);
  Terms& terms() const { return unknowns.terms(); }
};

using Paths = std::vector<Path>;

Paths only(Path path);
void append(Paths& paths, Paths more);

// Makes that caller's thread the one that runs.
void switch_to(Path& path, unsigned caller);

// Ends a call that is for other paths to check.
void excuse(Path& path, unsigned caller);

Term value_of(const Thread& thread, Terms& terms, const ir::Operand& operand);
Term value_of(const Path& path, const ir::Operand& operand);

Term condition_of(const Path& path);
bool states(const Path& path, Term fact);
// A constant in the place of a predicate that the path states or denies.
Term decided(const Path& path, Term value);
void assume(Path& path, Term fact);
// A copy that assumes `fact`, unless the path plainly rules it out.
std::optional<Path> assuming(const Path& path, Term fact);
Path stuck(Path path, std::string reason);

// Since the induction last started afresh.
Term has_changed_memory(const Path& path);

// Joins paths that stand at `label` having made the same accesses. No two may overlap.
Paths merged(Paths paths, ir::Label label, std::span<const ir::Register> live);

}  // namespace atomcheck::symbolic
