// What a command found. Every printer and the JSON file are views of this.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "model/case.h"
#include "model/history.h"
#include "model/obligation.h"
#include "model/subject.h"
#include "model/violation.h"

namespace atomcheck {

enum class Engine : std::uint8_t { sim, gpu, prover, compiler };
enum class Severity : std::uint8_t { fault, caveat };

// Each outranks those before it.
enum class Verdict : std::uint8_t { pass, inconclusive, error, fail };

// One line of an interleaving.
struct TraceLine {
  std::uint32_t thread = 0;
  std::string action;  // "cas @0 0x0 -> 0x1 ok"
  std::string source;  // the user's "file:line"

  bool operator==(const TraceLine&) const = default;
};

// All that it takes to show a finding again. This is what a case file holds.
struct Counterexample {
  Subject subject;
  Arch arch;
  Engine engine = Engine::sim;  // where this very case showed it
  std::string device;
  std::uint64_t seed = 0;  // of the run that found it
  std::string ptx_hash;
  Case input;
  std::vector<std::uint32_t> schedule;  // the simulator's choices; a hint
  Violation violation;
  History observed;
  std::vector<TraceLine> trace;
  std::string recipe;  // of the case that fuzzing found it with, before shrinking

  bool operator==(const Counterexample&) const = default;
};

// A case that fuzzing kept, because it reached something new.
struct KeptCase {
  std::string recipe;
  Case input;

  bool operator==(const KeptCase&) const = default;
};

// The kept cases of one subject, on one target, in the one space that the subject lists.
struct Collection {
  Subject subject;
  Arch arch;
  std::vector<KeptCase> cases;

  bool operator==(const Collection&) const = default;
};

// A line of the user's source.
struct QuotedLine {
  std::string file;
  std::uint32_t line = 0;
  std::string text;
  bool took_part = false;  // otherwise it only stands next to one that did

  bool operator==(const QuotedLine&) const = default;
};

struct Finding {
  Kind kind = Kind::wrong_value;
  Severity severity = Severity::fault;
  std::string message;
  std::string likely_cause;
  bool accepted = false;  // allowed or expected, so it does not fail the result
  std::filesystem::path case_file;
  std::optional<Counterexample> example;
  std::vector<QuotedLine> source;

  bool fails() const { return severity == Severity::fault && !accepted; }

  bool operator==(const Finding&) const = default;
};

// An atomic instruction of the compiled call.
struct TestedInstruction {
  std::string instruction;  // "atom.global.cas.b32"
  std::string source;       // "file:line"

  auto operator<=>(const TestedInstruction&) const = default;
};

struct Coverage {
  std::map<std::string, std::uint64_t> classes;  // cases by class, such as "value/subnormal"
  std::uint64_t contended = 0;
  std::uint64_t sensitive = 0;  // contended cases in which losing any call changes the verdict
  std::uint64_t undecided = 0;
  std::uint64_t schedules = 0;  // run while exploring all schedules of tiny cases
  std::uint64_t retries = 0;    // failed compare-and-swaps
  std::uint64_t largest_history = 0;

  // Fuzzing's only, on the simulator.
  std::uint64_t edges = 0;  // the ways out of the call's conditional branches
  std::uint64_t edges_reached = 0;
  std::uint64_t retry_depth = 0;   // the most failed compare-and-swaps in one call
  std::uint64_t combinations = 0;  // of a value class, an offset and a contention class
  std::uint64_t kept = 0;          // cases in the corpus

  bool operator==(const Coverage&) const = default;
};

// Adds another run of the same code: counts add up, and of what was reached the higher stands.
void add_run(Coverage& total, const Coverage& run);

// One subject, on one target, on one engine.
struct Result {
  std::string subject;
  Arch arch;
  Engine engine = Engine::sim;
  std::string device;
  Verdict verdict = Verdict::inconclusive;
  std::string reason;             // for a verdict that the findings do not explain
  bool code_is_rejected = false;  // an error that is the code's own; not kept in a report's file
  std::uint64_t cases = 0;
  std::uint64_t operations = 0;
  std::vector<Finding> findings;
  std::vector<TestedInstruction> tested;
  std::vector<std::string> warnings;
  Coverage coverage;
  std::vector<ObligationResult> obligations;  // the prover's only, like the assumptions
  std::vector<std::string> assumptions;
  std::string proof_limit;          // what a proof stops short of: "proved for up to 4 lanes"
  std::optional<NanRule> nan_rule;  // that a float min or max was found to follow

  bool operator==(const Result&) const = default;
};

// One of the parts that a fleet splits its fuzzing into.
struct Shard {
  unsigned index = 1;  // from 1
  unsigned count = 1;
  std::vector<Arch> archs;  // that it ran
  std::string subjects;     // a hash of their names

  auto operator<=>(const Shard&) const = default;
};

inline constexpr unsigned max_shards = 1024;

struct Report {
  std::optional<std::uint64_t> seed;
  std::vector<std::string> notes;   // engines and targets left out, and the like
  std::vector<std::string> errors;  // bad input that belongs to no result
  std::vector<Result> results;
  std::vector<std::string> gaps;  // work that was asked for and not done
  std::vector<Shard> shards;
  std::vector<Shard> missing_shards;
  std::filesystem::path directory;            // where the command ran
  std::vector<std::string> left_out;          // subjects that none of the run's targets suited
  std::vector<std::string> missing_subjects;  // of those, the ones that no merged run took up

  bool operator==(const Report&) const = default;
};

// A sentence for each gap, missing shard and missing subject.
std::vector<std::string> gaps_of(const Report& report);

// The highest-ranking verdict in the report. Having run nothing, or only a part, is no pass.
Verdict verdict_of(const Report& report);

}  // namespace atomcheck
