// Runs calls symbolically, as far as the next turn of a retry loop.
#pragma once

#include <map>
#include <vector>

#include "symbolic/layout.h"
#include "symbolic/memory.h"

namespace atomcheck::symbolic {

class Executor {
 public:
  // `lock` may be null.
  Executor(Code& code, const Claim& claim, Solver& solver, const Lock* lock, Survey& survey);

  Path start() const;

  // Every continuation of `path`, each up to where it stops running. Lanes also stop, paused, when
  // they have learnt something.
  Paths advance(Path path);

  bool is_feasible(Path& path);

  // From now on, a lane that asks which are active stops there, and is stuck without an answer.
  void stop_where_lanes_ask() { stops_to_ask_ = true; }
  // All that wait are.
  void answer_who_is_active(Path& path);

 private:
  // Where the paths of the branch that is being followed meet again, and how deep it is nested.
  struct Join {
    ir::Label label = ir::no_label;
    unsigned depth = 0;
  };

  Paths run(Path path, Join join);
  bool run_straight(Path& path, Join join);
  Paths branch(Path path, const ir::Branch& branch, Join join);
  void jump(Path& path, const ir::Branch& branch, bool is_taken);
  void execute(Path& path, const ir::Action& action);
  void compute(Path& path, const ir::Compute& compute);
  Term special(Path& path, const ir::ReadSpecial& read);
  Term settled(const Path& path, Term term) {
    return symbolic::settled(claim_, solver_, path, term);
  }

  // delay.cpp: loops that only pass the time.
  struct Turn {
    Paths again;
    Paths left;
    bool uses_memory = false;
  };
  Turn turn(Path path, ir::Label head);
  std::optional<Paths> leave(const Path& entry);
  bool always_ends(const Path& entry);
  Paths delay(Path entry);
  bool comes_to_an_end(const Path& entry, const Path& general);

  // warp.cpp: whose turn it is, and where lanes meet.
  Paths resume(Path path);
  Paths go_alone(Path path, unsigned caller);
  std::optional<Paths> meet_at_collective(Path& path, unsigned caller);
  Term given_by(const Path& path, unsigned caller) const;
  std::set<Term> votes_at(const Path& path, CallerSet group);
  Paths meet_at_active_mask(const Path& path);
  void exchange(Path& path, CallerSet group);
  Term received(Path& path, unsigned caller, CallerSet group);
  const ir::WarpCollective& collective_of(const Thread& thread) const;

  Code& code_;
  const ir::Program& program_;
  const Claim& claim_;
  Solver& solver_;
  Survey& survey_;
  Memory memory_;
  bool in_lock_step_;
  bool stops_to_ask_ = false;
  ir::Label delay_head_ = ir::no_label;  // of the delay loop that is being turned
  unsigned forks_ = 0;
};

}  // namespace atomcheck::symbolic
