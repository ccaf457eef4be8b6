#include "cli/reproducing.h"

#include <fmt/format.h>

#include "cli/report_files.h"
#include "cli/selection.h"
#include "codec/case_file.h"
#include "probe/included_files.h"
#include "report/text.h"
#include "reproduce/reproducer.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::cli {

int write_reproducer(const Invocation& invocation, const pipeline::Options& options) {
  const std::filesystem::path& saved = invocation.files.front();
  Counterexample example = codec::read_case(saved, invocation.root);
  if (is_ptx_file(example.subject.header)) {
    throw UserError("a reproducer includes a C++ header, and this subject is PTX; use replay");
  }
  std::ranges::move(resolved_flags_of(invocation), std::back_inserter(example.subject.flags));
  const bool is_printed = invocation.write == "-";
  std::filesystem::path file = invocation.write;
  if (file.empty() || is_printed) file = saved.filename().replace_extension(".cu");
  if (!is_printed && std::filesystem::exists(file) &&
      !contains(probe::text_if_present(file), "namespace reproducer {")) {
    throw UserError(fmt::format("{} exists, and is no reproducer; name another file with --output",
                                file.string()));
  }
  const reproduce::Reproducer program = reproduce::reproducer_for(example, file, options.compiler);
  write_output(is_printed ? "-" : file, program.source);
  if (!is_printed) {
    write_output("-",
                 report::printable(fmt::format("wrote {}; in its folder, run", file.string())) +
                     "\n  " + report::printable(program.command) + '\n');
  }
  return 0;
}

}  // namespace atomcheck::cli
