#include "cli/selection.h"

#include <fmt/format.h>
#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>
#include <sstream>

#include "cli/durations.h"
#include "cli/torch.h"
#include "manifest/manifest_file.h"
#include "manifest/source_paths.h"
#include "manifest/target_list.h"
#include "model/names.h"
#include "scan/build_flags.h"
#include "support/error.h"
#include "support/parallel.h"

namespace atomcheck::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> split_at_commas(const std::vector<std::string>& lists) {
  std::vector<std::string> words;
  for (const std::string& list : lists) {
    std::istringstream stream(list);
    for (std::string word; std::getline(stream >> std::ws, word, ',');) words.push_back(word);
  }
  return words;
}

KindSet kinds_named(const std::vector<std::string>& lists) {
  KindSet kinds;
  for (const std::string& word : split_at_commas(lists)) kinds.insert(parse<Kind>(word));
  return kinds;
}

Arch native_arch(int device) {
  try {
    return {gpu::open_device(device)->info().capability};
  } catch (const UserError& error) {
    throw UserError(fmt::format("--arch native needs a GPU, but {}; name a target such as sm_86",
                                error.what()));
  }
}

std::vector<Arch> archs_of(const Invocation& invocation) {
  // A subject that the command line describes has the flags' targets as its own.
  if (invocation.archs.empty() && invocation.subject_option.empty()) {
    return manifest::targets_among(invocation.spec.flags);
  }
  std::vector<Arch> archs;
  for (const std::string& word : manifest::target_words(invocation.archs)) {
    const Arch arch =
        word == "native" ? native_arch(invocation.device.value_or(0)) : parse_arch(word);
    if (std::ranges::count(archs, arch) == 0) archs.push_back(arch);
  }
  return archs;
}

std::vector<std::string> flags_of(const Invocation& invocation) {
  std::vector<std::string> flags = invocation.torch ? torch_flags() : std::vector<std::string>();
  std::ranges::copy(invocation.spec.flags, std::back_inserter(flags));
  return flags;
}

std::vector<Subject> subjects_in(const fs::path& file, const Invocation& invocation,
                                 const std::vector<std::string>& user_flags) {
  const bool is_manifest = fnmatch("*.toml", file.c_str(), FNM_CASEFOLD) == 0;
  if (!is_manifest && !invocation.subject_option.empty()) {
    manifest::SubjectSpec spec = invocation.spec;
    spec.header = file;
    spec.flags = user_flags;
    return manifest::resolve(spec, fs::current_path());
  }
  if (!invocation.subject_option.empty()) {
    throw UserError(fmt::format("{} describes a header's atomic; in the manifest {} it is a key",
                                invocation.subject_option, file.string()));
  }
  std::vector<Subject> subjects =
      is_manifest ? manifest::read_manifest(file) : manifest::read_annotated_header(file);
  const std::vector<std::string> flags = manifest::resolve_flags(user_flags, fs::current_path());
  for (Subject& subject : subjects)
    subject.flags.insert(subject.flags.end(), flags.begin(), flags.end());
  return subjects;
}

bool matches(const Subject& subject, const std::string& pattern) {
  return subject.name.find(pattern) != std::string::npos ||
         fnmatch(pattern.c_str(), subject.name.c_str(), FNM_CASEFOLD) == 0;
}

void keep_only(std::vector<Subject>& subjects, const std::vector<std::string>& patterns) {
  std::erase_if(subjects, [&](const Subject& subject) {
    return std::ranges::none_of(
        patterns, [&](const std::string& pattern) { return matches(subject, pattern); });
  });
  // A mistyped pattern must not hide behind the others' pass.
  for (const std::string& pattern : patterns) {
    const auto is_match = [&](const Subject& subject) { return matches(subject, pattern); };
    if (subjects.empty() || std::ranges::any_of(subjects, is_match)) continue;
    throw UserError(
        fmt::format("no subject matches --only {}; the list command shows their names", pattern));
  }
}

void keep_exactly(std::vector<Subject>& subjects, const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    if (std::ranges::count(subjects, name, &Subject::name) > 0) continue;
    throw UserError(
        fmt::format("no subject is named {}; the list command shows their names", name));
  }
  std::erase_if(subjects, [&](const Subject& subject) {
    return std::ranges::count(names, subject.name) == 0;
  });
}

// They go first, so that the user's own outrank them.
void add_build_flags(std::vector<Subject>& subjects, const fs::path& file) {
  scan::CompileCommands commands(file);
  for (Subject& subject : subjects) {
    std::optional<scan::BuildFlags> built = commands.flags_for(subject.header);
    if (!built) built = commands.flags_near(subject.header);
    if (!built) {
      throw UserError(fmt::format("{} has no command that compiles or includes {}", file.string(),
                                  subject.header.string()));
    }
    subject.flags.insert(subject.flags.begin(), built->flags.begin(), built->flags.end());
    if (subject.archs.empty()) subject.archs = built->archs;
  }
}

}  // namespace

std::vector<Subject> subjects_of(const Invocation& invocation) {
  const std::vector<std::string> flags = flags_of(invocation);
  std::vector<Subject> subjects;
  std::set<std::string> names;
  for (const fs::path& file : invocation.files) {
    for (Subject& subject : subjects_in(file, invocation, flags)) {
      // Reports and the corpus go by name, and each file has only made its own unique.
      while (!names.insert(subject.name).second) subject.name += " in " + file.string();
      subjects.push_back(std::move(subject));
    }
  }
  keep_selected(subjects, invocation);
  if (!invocation.compile_commands.empty()) add_build_flags(subjects, invocation.compile_commands);
  return subjects;
}

void keep_selected(std::vector<Subject>& subjects, const Invocation& invocation) {
  if (!invocation.exactly.empty()) keep_exactly(subjects, invocation.exactly);
  if (!invocation.only.empty()) keep_only(subjects, invocation.only);
}

std::vector<std::string> resolved_flags_of(const Invocation& invocation) {
  return manifest::resolve_flags(flags_of(invocation), fs::current_path());
}

pipeline::Options options_of(const Invocation& invocation) {
  constexpr std::array<std::string_view, 4> engines{"auto", "sim", "gpu", "both"};
  pipeline::Options options{
      .seed = invocation.seed.value_or(std::random_device()()),
      .cases = invocation.cases,
      .history_calls = invocation.history_calls,
      .exhaustive = invocation.exhaustive,
      .lanes = invocation.lanes,
      .archs = archs_of(invocation),
      .engines = static_cast<engine::Engines>(index_of_word(invocation.engine, engines, "engine")),
      .device = invocation.device.value_or(0),
      .compiler = {invocation.nvcc, invocation.ccbin, invocation.prebuilt},
      .jobs = invocation.jobs.value_or(available_cores()),
      .strictness = {invocation.strict, kinds_named(invocation.allow),
                     kinds_named(invocation.deny)},
      .save_directory = invocation.save.empty() ? "atomcheck-cases" : invocation.save,
      .save_caveats = !invocation.save.empty()};
  options.histories = invocation.histories.value_or(options.histories);
  options.repeat = invocation.repeat.value_or(options.repeat);
  if (invocation.time) options.time = parse_time(*invocation.time);
  if (invocation.recipe) options.recipe = generate::parse_recipe(*invocation.recipe);
  if (invocation.command == Command::replay) {
    options.replay_flags = resolved_flags_of(invocation);
  }
  return options;
}

}  // namespace atomcheck::cli
