#include "model/report.h"

#include <algorithm>

namespace atomcheck {

Verdict verdict_of(const Report& report) {
  Verdict verdict = report.results.empty() ? Verdict::inconclusive : Verdict::pass;
  if (!report.errors.empty()) verdict = Verdict::error;
  for (const Result& result : report.results) verdict = std::max(verdict, result.verdict);
  return verdict;
}

}  // namespace atomcheck
