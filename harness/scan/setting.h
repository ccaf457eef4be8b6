// The flags and includes with which one file compiles. They start as the build's, or as none, and
// grow by what the compiler's errors call for.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compile/build.h"
#include "compile/diagnostics.h"
#include "probe/included_files.h"
#include "probe/probe_source.h"
#include "scan/source_reader.h"

namespace atomcheck::scan {

// Its functions throw UserError where a tool fails, not the code.
class Setting {
 public:
  Setting(const std::filesystem::path& header, const Tree& tree, const ReadingOptions& options);

  // Each of these returns whether it worked.
  bool preprocess(const Arch& arch);
  bool compile(const Arch& arch);
  // Also tries the headers and the standard that code tends to take for granted.
  bool settle(const Arch& arch);
  // The same, after those of that file's earlier includes that can be found.
  bool settle_after_includes_of(const std::filesystem::path& includer, const Arch& arch);

  // With the header, includes and flags, and with targets only if someone chose them.
  const Subject& subject() const { return subject_; }
  bool has_prelude() const { return !subject_.includes.empty() || !prelude_.renamed.empty(); }
  bool has_chosen_archs() const { return !subject_.archs.empty(); }
  std::vector<Arch> archs() const;  // never empty, the latest last

  // Of the last run.
  const compile::Build& build() const { return build_; }
  probe::IncludedFiles files() const;
  std::string first_error() const;
  bool lacks_a_file() const { return missing_file().has_value(); }

 private:
  std::vector<compile::Diagnostic> errors() const;
  std::optional<compile::Diagnostic> missing_file() const;
  bool add_include_root();
  bool add_to_prelude();

  const Tree& tree_;
  const compile::Toolchain& tools_;
  std::vector<Arch> usual_archs_;
  Subject subject_;
  probe::Prelude prelude_;  // without headers, which are among the subject's includes
  compile::Build build_;
  std::optional<Arch> compiled_for_;
};

}  // namespace atomcheck::scan
