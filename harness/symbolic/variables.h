// Accesses to the module's own variables: constant tables, statistics, and a lock.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "symbolic/claim.h"
#include "symbolic/path.h"
#include "symbolic/solver.h"

namespace atomcheck::symbolic {

inline constexpr const char* assumption_on_plain_loads =
    "a plain load sees the last write once the writing has stopped";

// Where a ticket lock hands out its tickets. Its word says whose turn it is.
struct Dispenser {
  const ir::Variable* variable = nullptr;
  Term address;
};

// The word of a lock, or a table of them. It is free while it holds its initial value.
struct Lock {
  const ir::Variable* variable = nullptr;
  Term address;  // of the word that guards the target
  unsigned size = 0;
  Bits free = 0;
  std::optional<Bits> taken;  // what every holder writes, if they all write one constant
  std::optional<Term> bit;    // if the lock is only that much of the word
  std::optional<Dispenser> dispenser;
};

// A register of a lane that stands at `label`, or with a negative number a byte of its local
// memory, while the loop at `loop` goes round.
struct LoopValue {
  ir::Label loop = 0;
  ir::Label label = 0;
  std::int64_t number = 0;

  auto operator<=>(const LoopValue&) const = default;
};

// What the paths showed of the code as a whole.
struct Survey {
  std::optional<Lock> lock;  // the first word that looks like one
  std::optional<Lock> ticket_lock;
  std::optional<Dispenser> last_counter;
  std::set<const ir::Variable*> read_as_constants;
  std::set<const ir::Variable*> written;
  std::set<ir::Label> lock_attempts;
  std::set<ir::Label> run_while_locked;
  std::set<std::string> assumptions;
  std::set<LoopValue> changing;                                      // in every round
  std::map<std::pair<ir::Label, unsigned>, bool> delay_always_ends;  // by its head and caller
  std::map<Term, Term> restated;
  std::map<std::vector<Term>, bool> step_is_right;  // see steps.cpp
};

// A load, a store or an atomic, as the three are alike.
struct Request {
  const ir::Address& address;
  unsigned size = 0;
  unsigned alignment = 0;
  ir::Order order = ir::Order::weak;
  ir::Scope scope = ir::Scope::device;
  ir::Part part = ir::Part::whole;
  ir::Register result = ir::no_register;
  const ir::Load* load = nullptr;
  const ir::Store* store = nullptr;
  const ir::Atomic* atomic = nullptr;

  bool reads() const { return load != nullptr || (atomic != nullptr && !atomic->reduction); }
  bool compares() const {
    return atomic != nullptr && atomic->op == ir::AtomicOp::compare_exchange;
  }

  // What it leaves where it finds `old`.
  Term leaves(const Path& path, Space space, Term old) const;
  void set_result(Path& path, Term value) const;
};

Bits initial_at(const ir::Variable& variable, std::uint64_t offset, unsigned size);

// What `atomic` stores where it finds `old`.
Term updated(const ir::Atomic& atomic, Space space, Term old, Term value, Term expected);

class Variables {
 public:
  Variables(const ir::Program& program, const Claim& claim, Solver& solver, const Lock* lock,
            Survey& survey)
      : program_(program), claim_(claim), solver_(solver), lock_(lock), survey_(survey) {}

  // Nothing unless the address is formed from a variable's.
  std::optional<Paths> perform(const Path& path, const Request& request);

 private:
  const ir::Variable* variable_near(Term address, ir::Space space);
  bool is_constant(const Path& path, const Request& request, const ir::Variable& variable) const;

  // lock.cpp
  void consider_as_lock(const Path& path, const Request& request, const ir::Variable& variable,
                        Term address);
  std::optional<Paths> perform_on_lock(const Path& path, const Request& request,
                                       const ir::Variable& variable, Term address);
  bool may_touch(const Path& path, const Request& request, Term address, Term word);
  Paths attempt(Path path, const Request& request);
  Paths draw_ticket(Path path, const Request& request);
  Paths wait_for_turn(Path path, const Request& request);
  void enter(Path& path, const Request& request, Term word) const;
  Paths access_while_holding(Path path, const Request& request);

  bool may_hold(const Path& path, Term predicate) {
    return solver_.may_hold(condition_of(path) & predicate);
  }

  const ir::Program& program_;
  const Claim& claim_;
  Solver& solver_;
  const Lock* lock_;
  Survey& survey_;
  std::map<Term, Bits> sample_addresses_;
};

// lock.cpp

// Whether every call on one cell picks the same lock.
bool depends_on_target_alone(const Claim& claim, Solver& solver, const Lock& lock);

// A branch at which a warp in lock step may keep a lock's holder waiting for lanes that spin on it.
std::optional<ir::Label> lock_step_hazard(const ir::Program& program, const Survey& survey);

}  // namespace atomcheck::symbolic
