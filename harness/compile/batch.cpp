#include "compile/batch.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "compile/prelude.h"
#include "compile/probe_reader.h"
#include "probe/type_marks.h"
#include "ptx/module.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::compile {
namespace {

// Indices into a batch's subjects.
using Members = std::vector<std::size_t>;

std::vector<Diagnostic> errors_of(const BuiltBatch& built) {
  std::vector<Diagnostic> errors = built.diagnostics;
  std::erase_if(errors, [](const Diagnostic& diagnostic) { return !diagnostic.is_error; });
  if (errors.empty() && built.build.ptx.empty()) {
    errors.push_back(
        {.about_setup = true, .message = fmt::format("{:.2000}", trim(built.build.log))});
  }
  return errors;
}

class Batch {
 public:
  Batch(const Toolchain& tools, const std::vector<const Subject*>& subjects, const Arch& arch,
        probe::Purpose purpose)
      : tools_(tools),
        subjects_(subjects),
        arch_(arch),
        purpose_(purpose),
        options_(nvcc_options(tools, *subjects.front(), arch)),
        prelude_(first_prelude(subjects)),
        results_(subjects.size()) {}

  std::vector<Compiled> run() && {
    Members all(subjects_.size());
    std::iota(all.begin(), all.end(), 0);
    compile_members(all);
    return std::move(results_);
  }

 private:
  std::vector<const Subject*> subjects_of(const Members& members) const {
    std::vector<const Subject*> subjects;
    for (const std::size_t member : members) subjects.push_back(subjects_[member]);
    return subjects;
  }

  // Tries again for as long as the errors suggest a better prelude.
  BuiltBatch attempt(const Members& members) {
    const Subject& first = *subjects_.front();
    while (true) {
      BuiltBatch built{prelude_,
                       build(tools_, options_, arch_,
                             probe::probe_source(first, subjects_of(members), prelude_, purpose_))};
      built.files = probe::included_files(built.build.preprocessed, first);
      built.diagnostics = parse_diagnostics(built.build.log);
      prelude_ = improved_prelude(prelude_, errors_of(built), built.files);
      if (!built.build.ptx.empty() || prelude_ == built.prelude) return built;
    }
  }

  void compile_members(const Members& members) {
    if (members.empty()) return;
    const BuiltBatch built = attempt(members);
    for (const std::size_t member : members) results_[member].files = built.files.users;
    if (!built.build.ptx.empty()) return accept(members, built);

    const std::vector<Diagnostic> errors = errors_of(built);
    if (members.size() == 1) return reject(members.front(), errors);
    const bool all_attributed = std::ranges::all_of(errors, [](const Diagnostic& error) {
      return probe::position_mentioned(error.text).has_value();
    });
    if (!all_attributed && reject_if_header_is_bad(members)) return;

    const Members rest = reject_those_named(members, errors);
    if (rest.size() < members.size()) return compile_members(rest);
    const auto middle = members.begin() + std::ssize(members) / 2;
    compile_members({members.begin(), middle});
    compile_members({middle, members.end()});
  }

  void accept(const Members& members, const BuiltBatch& built) {
    if (purpose_ == probe::Purpose::types) {
      for (std::size_t position = 0; position < members.size(); ++position) {
        results_[members[position]].probe.found_types =
            probe::read_types(built.build.ptx, position);
      }
      return;
    }
    try {
      std::vector<Compiled> read = read_probes(tools_, built, subjects_of(members), arch_);
      for (std::size_t position = 0; position < members.size(); ++position) {
        results_[members[position]].probe = std::move(read[position].probe);
        results_[members[position]].prelude = built.prelude;
      }
    } catch (const ptx::SyntaxError& error) {
      // Inline assembly can hold anything.
      if (members.size() > 1) {
        for (const std::size_t member : members) compile_members({member});
        return;
      }
      const std::string& refusal = built.build.refusal;
      results_[members.front()].probe = {
          .error = refusal.empty() ? fmt::format("atomcheck cannot read its PTX: {}", error.what())
                                   : explain_refusal(refusal, {}, {}, arch_),
          .code_is_rejected = !refusal.empty()};
    }
  }

  void reject(std::size_t member, std::span<const Diagnostic> errors) {
    results_[member].probe = {
        .error = explain_errors(errors, *subjects_[member], arch_),
        .code_is_rejected = std::ranges::none_of(errors, &Diagnostic::about_setup)};
  }

  bool reject_if_header_is_bad(const Members& members) {
    if (header_is_good_) return false;
    const BuiltBatch alone = attempt({});
    header_is_good_ = !alone.build.ptx.empty();
    if (header_is_good_) return false;
    for (const std::size_t member : members) {
      reject(member, errors_of(alone));
      results_[member].header_is_bad = true;
    }
    return true;
  }

  // Returns the members that no error names.
  Members reject_those_named(const Members& members, const std::vector<Diagnostic>& errors) {
    std::map<std::size_t, std::vector<Diagnostic>> by_position;
    for (const Diagnostic& error : errors) {
      if (const auto position = probe::position_mentioned(error.text)) {
        by_position[*position].push_back(error);
      }
    }
    Members rest;
    for (std::size_t position = 0; position < members.size(); ++position) {
      if (by_position.contains(position)) {
        reject(members[position], by_position[position]);
      } else {
        rest.push_back(members[position]);
      }
    }
    return rest;
  }

  const Toolchain& tools_;
  const std::vector<const Subject*>& subjects_;
  Arch arch_;
  probe::Purpose purpose_;
  NvccOptions options_;
  probe::Prelude prelude_;
  bool header_is_good_ = false;
  std::vector<Compiled> results_;
};

}  // namespace

std::vector<Compiled> compile_batch(const Toolchain& tools,
                                    const std::vector<const Subject*>& subjects, const Arch& arch,
                                    probe::Purpose purpose) {
  std::vector<Compiled> results(subjects.size());
  std::vector<Subject> known;
  known.reserve(subjects.size());
  for (const Subject* subject : subjects) known.push_back(*subject);

  const auto compile_those = [&](probe::Purpose what_for, auto is_wanted) {
    Members members;
    std::vector<const Subject*> wanted;
    for (std::size_t index = 0; index < known.size(); ++index) {
      if (!results[index].probe.error.empty() || !is_wanted(known[index])) continue;
      members.push_back(index);
      wanted.push_back(&known[index]);
    }
    if (members.empty()) return;
    std::vector<Compiled> done = Batch(tools, wanted, arch, what_for).run();
    for (std::size_t position = 0; position < members.size(); ++position) {
      Compiled& result = results[members[position]];
      if (what_for == purpose) done[position].probe.found_types = result.probe.found_types;
      result = std::move(done[position]);
    }
  };

  compile_those(probe::Purpose::types, manifest::has_unknown_types);
  for (std::size_t index = 0; index < known.size(); ++index) {
    probe::Probe& probe = results[index].probe;
    try {
      if (probe.error.empty()) manifest::complete_types(known[index], probe.found_types);
    } catch (const UserError& error) {
      probe.error = error.what();
    }
  }
  if (purpose != probe::Purpose::types) compile_those(purpose, [](const Subject&) { return true; });
  return results;
}

}  // namespace atomcheck::compile
