// Compiles many candidate calls together, and finds out what each of them is.
#pragma once

#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "compile/compiler.h"
#include "scan/inference.h"
#include "scan/source_reader.h"

namespace atomcheck::scan {

struct Attempt {
  const Source* source = nullptr;
  const DeclaredFunction* declared = nullptr;
  const Subject* setting = nullptr;  // the source's, or that of a file which brings the type
  Candidate candidate;
};

// The call has no atomic in it, or resolves to a function in another file.
struct NoSubject {};
struct DoesNotCompile {
  std::string error;
};

struct Surveyed {
  std::variant<NoSubject, DoesNotCompile, Obstacle, Subject> outcome;
  std::vector<std::pair<Arch, std::string>> left_out;  // a subject's other targets, and why
  SourceLines lines;                                   // that went into it, by file
  probe::KnownProbes probes;
};

// One result for each attempt.
std::vector<Surveyed> survey(std::span<const Attempt> attempts, const compile::Compiler& compiler,
                             unsigned jobs);

}  // namespace atomcheck::scan
