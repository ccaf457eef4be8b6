#include "results/recurrence.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/names.h"

namespace atomcheck::results {

void doubt_unless_fixed(std::span<Result> results, const Counterexample& saved,
                        const std::filesystem::path& file, const engine::Target& target,
                        const Strictness& strictness) {
  const Kind kind = saved.violation.kind;
  const bool recurred = std::ranges::any_of(results, [&](const Result& result) {
    return result.verdict == Verdict::fail || kinds_of(result).contains(kind);
  });
  if (recurred || severity_of(kind, target.subject, strictness) != Severity::fault) return;

  const auto ran = [&](Engine engine) {
    return std::ranges::count(results, engine, &Result::engine) > 0;
  };
  const bool is_unchanged = target.probe.ptx_hash == saved.ptx_hash;
  std::string doubt;
  if (saved.engine == Engine::gpu && !ran(Engine::gpu)) {
    doubt = fmt::format("only a GPU ({}) has shown the {} in {}; replay it on one", saved.device,
                        name_of(kind), file.string());
  } else if (is_unchanged && (saved.engine == Engine::gpu || !ran(Engine::sim))) {
    doubt = fmt::format(
        "the {} in {} did not recur, but the code is unchanged; replay it with a higher --repeat, "
        "or delete it",
        name_of(kind), file.string());
  }
  for (Result& result : results) {
    if (doubt.empty() || result.verdict != Verdict::pass) continue;
    result.verdict = Verdict::inconclusive;
    result.reason = doubt;
  }
}

}  // namespace atomcheck::results
