#include "symbolic/state.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "symbolic/commits.h"
#include "symbolic/divergence.h"
#include "symbolic/layout.h"
#include "symbolic/live_values.h"
#include "symbolic/rewriting.h"
#include "symbolic/specification.h"

namespace atomcheck::symbolic {
namespace {

// The variables of a run that some values are made of, in the order of their first use.
class UnknownSet {
 public:
  void add_those_in(Term term, CallerSet holder = ~CallerSet{0}) {
    if ((term->sources & from_run) == 0) return;
    for (const Term variable : term->terms->variables_of(term)) {
      if ((variable->sources & from_run) == 0) continue;
      const auto found = std::ranges::find(unknowns_, variable, &Entry::unknown);
      (found != unknowns_.end() ? *found : unknowns_.emplace_back(variable)).holders |= holder;
    }
  }
  void add_those_in(Wide value) {
    add_those_in(value.low);
    add_those_in(value.high);
  }

  // The lanes that hold any of those in `term`.
  CallerSet holders_of(Term term) const {
    CallerSet holders = 0;
    for (const Term variable : term->terms->variables_of(term)) holders |= holders_of_one(variable);
    return holders;
  }
  bool has_any_in(Wide value) const {
    return (holders_of(value.low) | holders_of(value.high)) != 0;
  }
  bool has_all_in(Term term) const {
    return std::ranges::all_of(term->terms->variables_of(term), [&](Term variable) {
      return (variable->sources & from_run) == 0 || holders_of_one(variable) != 0;
    });
  }

  // Those that are not the first that `unknowns` hands out, each with the one that is.
  std::map<Term, Term> new_names(Unknowns& unknowns) const {
    std::map<Term, Term> names;
    for (const auto& [unknown, holders] : unknowns_) {
      const Term name = unknowns.next(unknown->width, unknown->sources);
      if (name != unknown) names[unknown] = name;
    }
    return names;
  }

 private:
  struct Entry {
    Term unknown;
    CallerSet holders = 0;
  };

  CallerSet holders_of_one(Term variable) const {
    const auto found = std::ranges::find(unknowns_, variable, &Entry::unknown);
    return found == unknowns_.end() ? 0 : found->holders;
  }

  std::vector<Entry> unknowns_;
};

// Whether it says that a variable is, or is not, some constant.
bool is_on_one_value(Term fact) {
  return fixes_a_variable(fact->is(Primitive::bit_xor) ? fact->operands[0] : fact);
}

// See drop_facts_on_tried_operands. From sm_70 on, a lane may wait for others inside its own copy
// of a loop, and must know which that is.
bool forgets_operands(const Code& code) {
  return code.program.target < 70;
}

class Reduction {
 public:
  Reduction(Code& code, const Claim& claim, Path& path) : code_(code), claim_(claim), path_(path) {}

  StateKey run(unsigned depth) {
    forget_results();
    forget_old_turns(code_, path_);
    for_each_live_value(code_, path_, [&](const Slot& slot, Term value) {
      live_.add_those_in(value, bit_of(slot.caller));
    });
    if (path_.undisturbed) {
      path_.undisturbed->for_each(
          [&](std::int64_t, Term value, unsigned) { live_.add_those_in(value); });
    }
    for (const auto& [place, value] : path_.other_cells) live_.add_those_in(value);
    for (const auto& [call, due] : path_.due) live_.add_those_in(due);
    drop_reads();
    drop_facts(depth);
    for (const Term fact : claim_.preconditions) assume(path_, fact);
    rename();
    return key_of_path();
  }

 private:
  void forget_results() {
    const auto counts = [&](unsigned caller) {
      return !path_.undisturbed && is_judged(claim_, path_, caller);
    };
    if (path_.undisturbed) path_.has_reassociated = false;
    std::erase_if(path_.due, [&](const auto& entry) { return !counts(entry.first.first); });
    std::erase_if(path_.acquisitions, [&](const Acquisition& each) {
      return std::ranges::none_of(members_of(each.calls & ~each.acquires), counts);
    });
    std::ranges::sort(path_.acquisitions, {}, &Acquisition::calls);
    for (unsigned caller = 0; caller < path_.lanes.size(); ++caller) {
      const Thread& thread = path_.thread(caller);
      if (thread.activity == Activity::ended && thread.result && !counts(caller))
        path_.thread_to_change(caller).result.reset();
    }
  }

  bool is_wanted_by_a_call(const Access& read) const {
    for (unsigned caller = 0; caller < path_.lanes.size(); ++caller) {
      for (unsigned cell = 0; cell < cells_in_target(claim_); ++cell) {
        if (!is_to_other_lanes(claim_, read, cell) && is_yet_to_act(claim_, path_, caller, cell))
          return true;
      }
    }
    return false;
  }

  // A read can only excuse a call, by a value that is still held or was the last that it saw.
  bool may_excuse(std::size_t index) const {
    const Access& read = path_.accesses[index];
    const std::span later = std::span(path_.accesses).subspan(index + 1);
    const auto supersedes = [&](const Access& other) {
      return other.caller == read.caller && !other.is_summed_up && (other.strong || !read.strong);
    };
    const auto repeats = [&](const Access& other) {
      return !other.is_summed_up && other.target_before == read.target_before;
    };
    return is_wanted_by_a_call(read) &&
           (std::ranges::none_of(later, supersedes) ||
            (live_.has_any_in(read.target_before) && std::ranges::none_of(later, repeats)));
  }

  void drop_reads() {
    std::vector<Access> kept;
    for (std::size_t index = 0; index < path_.accesses.size() && !path_.undisturbed; ++index) {
      const Access& access = path_.accesses[index];
      if (!access.is_summed_up && (access.writes || may_excuse(index))) kept.push_back(access);
    }
    path_.generalised |= kept.size() != path_.accesses.size();
    path_.accesses = std::move(kept);
    for (Access& access : path_.accesses) {
      access.before = access.after = claim_.terms().constant(0);
      live_.add_those_in(access.target_before);
      live_.add_those_in(access.target_after);
    }
  }

  // Such as whether a lane on another cell had to write, or how long one paused.
  bool is_private_and_apart_from_target(Term fact) const {
    const CallerSet operands = fact->sources & from_operands;
    const CallerSet holders = operands | live_.holders_of(fact);
    if ((fact->sources & from_target) != 0 || path_.undisturbed || !std::has_single_bit(holders))
      return false;
    // A lane whose turn is still to come may have to take the same branch.
    const unsigned holder = std::countr_zero(holders);
    if (holder != path_.caller && path_.thread(holder).activity == Activity::runs) return false;
    return operands == 0 || !claim_.callers[std::countr_zero(operands)].on_target;
  }

  // Only progress is still at stake, which no longer depends on operands that nobody holds.
  void drop_facts_on_spent_operands() {
    std::vector<Term> values;
    for_each_live_value(code_, path_, [&](const Slot&, Term value) {
      if ((value->sources & from_operands) != 0) values.push_back(value);
    });
    const std::set<Term> held = variables_in(values);
    std::erase_if(path_.facts, [&](Term fact) {
      return std::ranges::any_of(claim_.terms().variables_of(fact), [&](Term variable) {
        return (variable->sources & from_operands) != 0 && !held.contains(variable);
      });
    });
  }

  // A compiler may write a retry loop twice, for two kinds of operand. Remembering which kind each
  // lane has tried with would double the states for each lane, and matters only while a value
  // for the cell is made of that operand.
  void drop_facts_on_tried_operands() {
    Sources in_use = 0;
    const auto note = [&](Sources sources) {
      in_use |= (sources & from_target) != 0 ? sources : 0;
    };
    for_each_live_value(code_, path_, [&](const Slot&, Term value) { note(value->sources); });
    for (const Access& access : path_.accesses) note(access.target_after.sources());
    for (const Term fact : path_.facts) note(fact->is(Primitive::bit_xor) ? 0 : fact->sources);
    std::vector<Term> tried;
    for (const Access& access : path_.accesses) {
      if (path_.thread(access.caller).activity != Activity::waits ||
          (in_use & bit_of(access.caller)) != 0)
        continue;
      for (unsigned cell = 0; cell < cells_in_target(claim_); ++cell) {
        if (!is_to_other_lanes(claim_, access, cell))
          tried.push_back(arguments_of(claim_, claim_.callers[access.caller], cell).operand.low);
      }
    }
    const std::set<Term> operands = variables_in(tried);
    path_.generalised |= std::erase_if(path_.facts, [&](Term fact) {
                           return std::has_single_bit(fact->sources) && mentions(fact, operands) &&
                                  !is_on_one_value(fact);
                         }) != 0;
  }

  void drop_facts(unsigned depth) {
    if (depth == 1 && forgets_operands(code_) && claim_.semantics.returns != Returns::none)
      drop_facts_on_tried_operands();
    if (path_.undisturbed && depth == 1) drop_facts_on_spent_operands();
    for (unsigned link = 1; link < depth; ++link) {
      const UnknownSet near = live_;
      // What a round learns of an operand, the next may learn again.
      std::set<std::size_t> shapes;
      for (const Term fact : path_.facts) {
        const bool is_new_of_operand = (fact->sources & from_operands) != 0 && !path_.undisturbed &&
                                       !near.has_any_in(fact) && shapes.insert(fact->shape).second;
        if (near.has_any_in(fact) || is_new_of_operand) live_.add_those_in(fact);
      }
    }
    const auto is_dropped = [&](Term fact) {
      return !live_.has_all_in(fact) || (depth == 1 && is_private_and_apart_from_target(fact));
    };
    path_.generalised |= std::erase_if(path_.facts, is_dropped) != 0;
  }

  void rename() {
    path_.unknowns = Unknowns(claim_.terms());
    Rewriter renamed(live_.new_names(path_.unknowns));
    change_terms(code_, path_, [&](Term value) { return renamed(value); });
    std::ranges::sort(path_.facts);
    path_.facts_checked = path_.facts_in_state = path_.facts.size();
    path_.clock_reads.clear();
    std::erase_if(path_.pinned, [](const auto& pin) { return !is_of_layout(pin.first); });
    std::erase_if(path_.other_cells,
                  [](const auto& cell) { return !is_of_layout(cell.first.first); });
  }

  StateKey key_of_path() const {
    StateKey key;
    const auto add = [&](auto... numbers) {
      (key.push_back(static_cast<std::uint32_t>(numbers)), ...);
    };
    const auto add_bytes = [&](const Bytes& bytes) {
      add(bytes.size());
      bytes.for_each(
          [&](std::int64_t offset, Term value, unsigned place) { add(offset, value->id, place); });
    };
    add(path_.stage, path_.excused, path_.has_met, path_.has_reassociated,
        path_.undisturbed.has_value());
    for (unsigned caller = 0; caller < path_.lanes.size(); ++caller) {
      const Thread& thread = path_.thread(caller);
      add(thread.activity, thread.result.has_value());
      if (thread.activity != Activity::ended) {
        add(thread.next, thread.heard_from, thread.synchronised, thread.released,
            thread.divergences.size());
        for (const Divergence& divergence : thread.divergences) {
          add(divergence.reconverge, divergence.turns.size());
          for (const auto& [label, is_taken] : divergence.turns) add(label, is_taken);
        }
        add_bytes(thread.local);
      }
      for_each_live_value(code_, thread, [&](const Slot&, Term value) { add(value->id); });
    }
    if (path_.undisturbed) add_bytes(*path_.undisturbed);
    add(path_.other_cells.size(), path_.due.size(), path_.accesses.size(),
        path_.acquisitions.size());
    for (const Acquisition& each : path_.acquisitions) add(each.reader, each.calls, each.acquires);
    for (const auto& [place, value] : path_.other_cells)
      add(place.first->id, place.second, value->id);
    for (const auto& [call, due] : path_.due)
      add(call.first, call.second, due.low->id, due.high->id);
    for (const Access& access : path_.accesses) {
      add(access.offset, access.size, access.strong, access.writes, access.may_miss_own_writes,
          access.reads, access.releases, access.acquires, access.caller, access.begun,
          access.awaited, access.target_before.low->id, access.target_before.high->id,
          access.target_after.low->id, access.target_after.high->id);
    }
    for (const Term fact : path_.facts) add(fact->id);
    return key;
  }

  Code& code_;
  const Claim& claim_;
  Path& path_;
  UnknownSet live_;
};

}  // namespace

Term decided_register(const Code& code, const Path& path, Term value) {
  const bool may_be_forgotten = forgets_operands(code) && (value->sources & ~from_operands) == 0;
  return may_be_forgotten ? value : decided(path, value);
}

StateKey reduce_to_state(Code& code, const Claim& claim, Path& path, unsigned depth) {
  return Reduction(code, claim, path).run(depth);
}

}  // namespace atomcheck::symbolic
