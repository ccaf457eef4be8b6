#include "cli/history.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "codec/history_file.h"
#include "judge/cell.h"
#include "model/names.h"
#include "results/verdict.h"
#include "support/error.h"

namespace atomcheck::cli {
namespace {

using judge::Legality;
using judge::Operation;

// Each call's `commit` is its line, which also offers the file's order to the judge as a hint.
struct Recording {
  std::vector<Operation> calls;
  bool has_returns = false;
  bool all_timed = true;
};

Recording read_recording(const std::filesystem::path& file, Format format) {
  Recording recording;
  codec::read_history(file, format, [&](const codec::RecordedCall& call) {
    if (recording.calls.empty()) recording.has_returns = call.returned.has_value();
    if (recording.has_returns != call.returned.has_value()) {
      throw UserError("\"returned\" is on some lines only; give it on all of them, or on none");
    }
    recording.all_timed = recording.all_timed && call.start;
    recording.calls.push_back({.thread = call.thread,
                               .op = call.op,
                               .commit = call.line,
                               .operand = call.operand,
                               .expected = call.expected,
                               .returned = call.returned.value_or(0),
                               .start = call.start.value_or(Operation().start),
                               .end = call.end.value_or(Operation().end)});
  });
  // The times then tell each thread's order, however the lines were shuffled.
  if (recording.all_timed) {
    std::ranges::sort(recording.calls, {}, [](const Operation& call) {
      return std::tuple(call.thread, call.start, call.end, call.commit);
    });
  }
  return recording;
}

Returns returns_of(const Recording& recording, const std::string& stated) {
  if (stated.empty()) return recording.has_returns ? Returns::old_value : Returns::none;
  const auto returns = parse<Returns>(stated);
  if (returns != Returns::none && !recording.has_returns) {
    throw UserError(fmt::format("no line has \"returned\"; add it, or drop --returns {}", stated));
  }
  return returns;
}

// A history does not show plain loads or neighbours, so those two excuses have to be asked for.
judge::Tolerance tolerance_for(const judge::Cell& cell, unsigned ulp, KindSet allowed) {
  judge::Tolerance tolerance{.caveats = {Kind::flushes_subnormals, Kind::zero_sign},
                             .ulp = ulp,
                             .solo = cell.operations.size() == 1};
  if (cell.returns == Returns::none) tolerance.caveats.insert(Kind::reassociates);
  for (const Kind kind : {Kind::stale_read, Kind::neighbour_canonicalised}) {
    if (allowed.contains(kind)) tolerance.caveats.insert(kind);
  }
  return tolerance;
}

// With no rule demanded, either will do, and a mixture of the two is a caveat.
judge::Decision decide_under_nan_rule(const judge::Cell& cell, judge::Tolerance tolerance,
                                      const std::string& demanded) {
  if (!demanded.empty()) tolerance.nan = parse<NanRule>(demanded);
  judge::Decision decision = judge::decide(cell, tolerance);
  const bool compares = std::ranges::any_of(cell.operations, is_min_or_max, &Operation::op);
  if (!demanded.empty() || !compares || !is_float(cell.format)) return decision;

  if (decision.legality == Legality::ok) return decision;
  tolerance.nan = NanRule::propagate;
  decision = judge::decide(cell, tolerance);
  if (decision.legality == Legality::ok) return decision;
  tolerance.caveats.insert(Kind::nan_order);
  return judge::decide(cell, tolerance);
}

Finding finding_for(const Violation& violation, std::span<const Operation> calls) {
  std::set<std::uint32_t> lines;
  for (const std::uint32_t call : violation.calls) lines.insert(calls[call].commit);
  Finding finding{.kind = violation.kind, .message = violation.message};
  if (lines.empty()) return finding;
  finding.message +=
      fmt::format(" (see {} {})", lines.size() == 1 ? "line" : "lines", fmt::join(lines, ", "));
  return finding;
}

std::string advice_for_undecided(const judge::Cell& cell) {
  const auto by_zero = std::ranges::find_if(cell.operations, [&](const Operation& call) {
    return call.op == Op::div && call.operand == 0 && !is_float(cell.format);
  });
  if (by_zero != cell.operations.end()) {
    return fmt::format("line {} divides an integer by 0, which has no defined result",
                       by_zero->commit);
  }
  if (cell.returns == Returns::none) return "record what each call returned";
  const auto is_untimed = [](const Operation& call) { return call.end == Operation().end; };
  if (std::ranges::any_of(cell.operations, is_untimed)) {
    return "its values recur, so record each call's start and end, which narrow its place";
  }
  return "its values recur among too many overlapping calls; record fewer threads, or take the "
         "times closer to each call";
}

}  // namespace

Report judge_history(const Invocation& invocation, const pipeline::Options& options) {
  const std::filesystem::path& file = invocation.files.at(0);
  const manifest::SubjectSpec& spec = invocation.spec;
  judge::Cell cell{.format = parse<Format>(spec.format)};
  if (bytes_of(cell.format) > sizeof(Bits)) {
    throw UserError("a history's cell has at most 8 bytes; record each lane as a cell of its own");
  }
  cell.initial = codec::parse_bits(invocation.initial, cell.format, "--initial");
  cell.final = codec::parse_bits(invocation.final, cell.format, "--final");
  if (cell.format == Format::boolean && cell.initial > 1) {
    throw UserError("--initial is a bool, so it takes 0 or 1");
  }

  const Recording recording = read_recording(file, cell.format);
  if (recording.calls.empty()) return {.notes = {file.string() + " holds no calls"}};
  cell.operations = recording.calls;
  cell.returns = returns_of(recording, spec.returns);
  const judge::Decision decision = decide_under_nan_rule(
      cell, tolerance_for(cell, spec.ulp, options.strictness.allow), spec.nan);

  Result result{.subject = file.string(),
                .engine = Engine::gpu,
                .device = "recorded history",
                .cases = 1,
                .operations = recording.calls.size()};
  for (const Violation& violation : decision.violations) {
    result.findings.push_back(finding_for(violation, cell.operations));
  }
  if (decision.legality == Legality::unknown) {
    result.coverage.undecided = 1;
    result.reason = "the history is neither cleared nor refuted; " + advice_for_undecided(cell);
  }
  results::conclude(result, {}, options.strictness);
  return {.results = {std::move(result)}};
}

}  // namespace atomcheck::cli
