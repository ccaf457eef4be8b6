// Runs calls symbolically, as far as the next turn of a retry loop.
#pragma once

#include <map>
#include <vector>

#include "symbolic/memory.h"

namespace atomcheck::symbolic {

class Executor {
 public:
  // `lock` may be null.
  Executor(const ir::Program& program, const Claim& claim, Solver& solver, const Lock* lock,
           Survey& survey);

  Path start() const;

  // Every continuation of `path`, each up to where it stops running.
  Paths advance(Path path);

  bool is_live(ir::Label label, ir::Register index);

  // See ir::innermost_loop.
  const std::vector<bool>& loop_around(ir::Label label);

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
  Term special(const Path& path, const ir::ReadSpecial& read);
  Term settled(Term term);
  bool is_feasible(Path& path);

  // delay.cpp: loops that only pass the time.
  struct Turn {
    Paths again;
    Paths left;
    bool uses_memory = false;
  };
  const std::vector<bool>* delay_at(ir::Label head);
  Turn turn(Path path, ir::Label head);
  Paths delay(const Path& entry);
  bool comes_to_an_end(const Path& entry, const Path& general);

  // warp.cpp: whose turn it is, and where lanes meet.
  Paths resume(Path path);
  Paths go_alone(Path path, unsigned caller);
  std::optional<Paths> meet_at_collective(const Path& path, unsigned caller);
  Paths meet_at_active_mask(const Path& path);
  void exchange(Path& path, CallerSet group);
  Term received(const Path& path, unsigned caller, CallerSet group);
  const ir::WarpCollective& collective_of(const Thread& thread) const;
  bool can_reach(ir::Label from, ir::Label to);
  bool has_collective(const std::vector<bool>& instructions) const;
  bool can_meet_others(ir::Label from);

  const ir::Program& program_;
  const Claim& claim_;
  Solver& solver_;
  Survey& survey_;
  Memory memory_;
  std::vector<bool> is_head_;  // by label: whether a branch leads back to it
  std::vector<bool> open_results_;
  bool in_lock_step_;
  std::map<std::pair<ir::Special, ir::Axis>, Term> specials_;
  std::map<Term, Term> settled_;
  std::vector<Valuation> layouts_;  // some that the claim allows
  std::map<std::pair<ir::Label, ir::Register>, bool> live_;
  std::map<ir::Label, std::vector<bool>> reachable_;
  std::map<ir::Label, std::vector<bool>> loops_;
  std::map<ir::Label, std::optional<std::vector<bool>>> delays_;
  ir::Label delay_head_ = ir::no_label;  // of the delay loop that is being turned
  unsigned forks_ = 0;
};

}  // namespace atomcheck::symbolic
