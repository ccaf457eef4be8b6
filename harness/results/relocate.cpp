#include "results/relocate.h"

#include "codec/case_file.h"
#include "codec/case_paths.h"

namespace atomcheck::results {
namespace {

namespace fs = std::filesystem;

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored);
}

void move_subject(Subject& subject, const fs::path& old_directory) {
  Subject moved = subject;
  codec::change_paths(moved, [&](const fs::path& path) -> std::string {
    const fs::path inside = path.lexically_relative(old_directory);
    if (!path.is_absolute() || inside.empty()) return path;
    const fs::path here =
        inside == "." ? fs::current_path() : (fs::current_path() / inside).lexically_normal();
    const bool is_the_machines = *inside.begin() == ".." && is_present(path) && !is_present(here);
    return is_the_machines ? path : here;
  });
  if (is_present(moved.header) || !is_present(subject.header)) subject = std::move(moved);
}

bool replays_here(const fs::path& file, const Counterexample& example) {
  try {
    const Counterexample saved = codec::read_case(file);
    return saved.violation.kind == example.violation.kind && saved.ptx_hash == example.ptx_hash &&
           fs::weakly_canonical(saved.subject.header) ==
               fs::weakly_canonical(example.subject.header);
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

void relocate(Report& report) {
  for (Result& result : report.results) {
    for (Finding& finding : result.findings) {
      if (!finding.example) continue;
      move_subject(finding.example->subject, report.directory);
      if (finding.case_file.empty() || replays_here(finding.case_file, *finding.example)) continue;
      const fs::path there = report.directory / finding.case_file;
      finding.case_file = replays_here(there, *finding.example) ? there : fs::path();
    }
  }
}

}  // namespace atomcheck::results
