// Decides a result's verdict from its findings, and from what the user allows, denies or expects.
#pragma once

#include "engine/target.h"
#include "model/report.h"

namespace atomcheck::results {

// What the command line says of the kinds.
struct Strictness {
  bool strict = false;  // every caveat is a fault
  KindSet allow;
  KindSet deny;
};

Severity severity_of(Kind kind, const Subject& subject, const Strictness& strictness);

// Sets each finding's severity too. A result that has a reason and no fault is inconclusive.
void conclude(Result& result, const Subject& subject, const Strictness& strictness);

// Turns the verdict into whether the result is what the subject's `expect` says, if it says.
// For a GPU's result, `found_elsewhere` is what the simulator found: hardware cannot show it all.
void hold_to_expectation(Result& result, const engine::Target& target,
                         KindSet found_elsewhere = {});

bool expects_compile_error(const Subject& subject, const Arch& arch);

KindSet kinds_of(const Result& result);

// Beside some faults it is down to chance whether a history also shows as not linearizable.
KindSet without_implied(KindSet kinds);

// Whether some finding is of a fault's kind, whatever is allowed or expected.
bool shows_fault(const Result& result);

}  // namespace atomcheck::results
