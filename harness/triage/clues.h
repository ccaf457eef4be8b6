// What is known of a finding when its cause is sought: the values, the steps, and what the subject
// does on other inputs.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/simulation.h"
#include "triage/evidence.h"

namespace atomcheck::triage {

// One lane of one call that ran alone.
struct LoneCall {
  Bits old = 0;
  Bits operand = 0;
  Bits stored = 0;
  Bits returned = 0;
};

class Clues {
 public:
  // `steps` may be empty.
  Clues(engine::Simulation& simulated_by, const Evidence& found, std::span<const sim::Event> steps);

  // Whether some atomic instruction of the compiled call has this in its opcode.
  bool uses(std::string_view modifier) const;

  bool is_on_cell(const sim::Event& event) const;
  const std::string& opcode_of(const sim::Event& event) const;

  // The steps of each call, in the order in which the calls began.
  std::vector<std::vector<sim::Event>> calls() const;

  // Whether the subject does that on a few dozen other inputs too. A guess that fits only the one
  // counterexample may fit by chance.
  bool always(const std::function<bool(const LoneCall&)>& does) const;

  engine::Simulation& simulation;
  const Evidence& evidence;
  std::span<const sim::Event> events;
  const Semantics& semantics;
  Format lane;
  std::int64_t cell = 0;  // its offset, as events count
  Bits old = 0;
  Bits operand = 0;
  Bits expected = 0;
  Bits observed = 0;

 private:
  mutable std::optional<std::vector<LoneCall>> samples_;
};

// Each gives a sentence or two, or nothing unless the clues pick one cause.

// value_causes.cpp
std::string cause_of_wrong_value(const Clues& clues);
std::string cause_of_wrong_return(const Clues& clues);

// address_causes.cpp
std::string cause_in_address(const Clues& clues);
std::string cause_of_changed_neighbour(const Clues& clues);

// race_causes.cpp
std::string cause_in_steps(const Clues& clues);
std::string cause_of_race(const Clues& clues);
std::string cause_of_hang(const Clues& clues);

// order_causes.cpp
std::string cause_of_missed_write(const engine::Simulation& simulation, const Case& input,
                                  std::span<const sim::Event> events);
std::string cause_of_broken_claim(const Clues& clues);

}  // namespace atomcheck::triage
