#include "scan/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "manifest/type_names.h"
#include "probe/included_files.h"
#include "scan/account.h"
#include "scan/libclang.h"
#include "scan/reach.h"
#include "scan/source_reader.h"
#include "scan/survey.h"
#include "scan/type_text.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/stop.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

// Each takes a whole compile.
constexpr std::size_t most_files_searched_for_uses = 16;

using Paths = std::vector<std::filesystem::path>;

bool mentions_any(const std::filesystem::path& file, const std::set<std::string>& names) {
  throw_if_stopped();
  const std::string text = probe::text_if_present(file);
  const std::set<std::string_view> wanted(names.begin(), names.end());
  return std::ranges::any_of(words_in(text),
                             [&](std::string_view word) { return wanted.contains(word); });
}

const std::string& callers_word(const Function& function) {
  return function.class_name.empty() ? function.name : function.class_name;
}

class Scanner {
 public:
  explicit Scanner(const Request& request)
      : request_(request),
        tree_(request.paths),
        options_{.tools = compile::find_toolchain(request.compiler),
                 .flags = request.flags,
                 .includes = request.includes,
                 .archs = request.archs,
                 .usual_archs = request.usual_archs,
                 .declarations = &declarations_} {
    clang::require_library();
    if (!request.compile_commands.empty()) {
      options_.commands = &commands_.emplace(request.compile_commands);
    }
  }

  Discovery run() {
    read_sources();
    find_uses();
    for (const Source& source : sources_) add_attempts(source);
    const compile::Compiler compiler(request_.compiler);
    std::vector<Surveyed> results = survey(attempts_, compiler, request_.compiler.jobs);
    add_unused_helpers(results);
    std::ranges::move(
        survey(std::span(attempts_).subspan(results.size()), compiler, request_.compiler.jobs),
        std::back_inserter(results));
    Discovery found = account_for(sources_, attempts_, results, obstacles_);
    for (Surveyed& result : results) found.probes.merge(result.probes);
    found.files = tree_.files().size();
    return found;
  }

 private:
  template <typename Task>
  void for_each_file(std::string_view phase, const Paths& files, Task task) const {
    std::mutex mutex;
    std::size_t done = 0;
    parallel_for(files.size(), request_.compiler.jobs, [&](std::size_t at) {
      task(at);
      const std::scoped_lock lock(mutex);
      if (request_.on_progress) request_.on_progress(phase, ++done, files.size());
    });
  }

  // First the files that speak of atomics, then those that call what was found in them.
  void read_sources() {
    Paths unread = tree_.files();
    std::set<std::string> names;
    for (bool is_first = true; is_first || !names.empty(); is_first = false) {
      Paths chosen;
      std::erase_if(unread, [&](const std::filesystem::path& file) {
        throw_if_stopped();
        const bool is_named = std::ranges::count(request_.paths, file, normal_path) > 0;
        const bool is_chosen = is_first ? is_named || may_hold_atomics(probe::text_if_present(file))
                                        : mentions_any(file, names);
        if (is_chosen) chosen.push_back(file);
        return is_chosen;
      });
      const std::size_t first = sources_.size();
      sources_.resize(first + chosen.size());
      for_each_file("reading", chosen, [&](std::size_t at) {
        sources_[first + at] = read_source(chosen[at], tree_, options_);
      });
      names = names_of_updates(std::span(sources_).subspan(first));
    }
    std::ranges::sort(sources_, {}, &Source::file);
  }

  // A name of one word, such as "add", would bring in the whole tree.
  static std::set<std::string> names_of_updates(std::span<const Source> sources) {
    std::set<std::string> names;
    for (const Source& source : sources) {
      for (const auto& [function, archs] : source.functions) {
        const std::string& name = callers_word(function);
        const bool is_short = function.parameters.size() <= 3 && !function.is_kernel;
        if (is_short && name_words(name).size() > 1 && meaning_of(function).op) names.insert(name);
      }
    }
    return names;
  }

  void find_uses() {
    std::set<std::string> names;
    bool has_templates = false;
    for (const Source& source : sources_) {
      for (const auto& [function, archs] : source.functions) {
        names.insert(callers_word(function));
        has_templates = has_templates || (!function.template_parameters.empty() &&
                                          !function.is_kernel && !source.archs.empty());
      }
    }
    if (!has_templates) return;
    Paths programs;
    for (const std::filesystem::path& file : tree_.files()) {
      if (!is_header(file) && mentions_any(file, names)) programs.push_back(file);
    }
    knows_all_uses_ = programs.size() <= most_files_searched_for_uses;
    std::ranges::stable_sort(programs, {}, [](const auto& it) { return file_size(it); });
    programs.resize(std::min(programs.size(), most_files_searched_for_uses));
    // A header's own kernels count too, and its compile is in the cache.
    for (const Source& source : sources_) {
      const auto is_kernel = [](const DeclaredFunction& it) { return it.function.is_kernel; };
      if (is_header(source.file) && std::ranges::any_of(source.functions, is_kernel)) {
        programs.push_back(source.file);
      }
    }
    usages_.resize(programs.size());
    for_each_file("finding uses", programs,
                  [&](std::size_t at) { usages_[at] = usage_in(programs[at], tree_, options_); });
    if (std::erase_if(usages_, [](const auto& usage) { return !usage; }) > 0) {
      knows_all_uses_ = false;
    }
  }

  void add_attempts(const Source& source) {
    if (source.archs.empty() && !source.spare_arch && source.obstacle) return;
    // A call that a template and an overload share goes to the overload.
    for (const DeclaredFunction& declared : source.functions) {
      if (!declared.function.template_parameters.empty()) continue;
      add_instance(source, declared, {.function = declared.function}, source.setting);
    }
    for (const DeclaredFunction& declared : source.functions) {
      if (declared.function.template_parameters.empty()) continue;
      if (is_helper(declared.function)) {
        helpers_.emplace_back(&source, &declared);
      } else {
        add_template(source, declared);
      }
    }
  }

  // A helper that a subject runs is checked with the arguments that it is meant for.
  void add_unused_helpers(std::span<const Surveyed> results) {
    SourceLines lines;
    for (const Surveyed& result : results) lines.insert(result.lines.begin(), result.lines.end());
    for (const auto& [source, declared] : helpers_) {
      if (!has_line_among(declared->function, lines)) add_template(*source, *declared);
    }
  }

  void add_template(const Source& source, const DeclaredFunction& declared) {
    if (declared.function.is_kernel) {
      add_instance(source, declared, {.function = declared.function}, source.setting);
      return;
    }
    bool is_used = false;
    for (const std::optional<Usage>& usage : usages_) {
      for (const Instance& instance : used_instances(declared.function, usage->uses)) {
        is_used = true;
        const bool is_local = needs_its_user(instance, source);
        add_instance(source, declared, instance, is_local ? usage->setting : source.setting);
      }
    }
    if (is_used && knows_all_uses_) return;
    const std::vector<Instance> guesses =
        guessed_instances(declared.function, source.number_classes);
    for (const Instance& instance : guesses)
      add_instance(source, declared, instance, source.setting);
    if (guesses.empty()) {
      obstacles_.try_emplace(&declared, Obstacle{"the tree gives it no template arguments, and "
                                                 "they are not just the types of numbers",
                                                 "--call"});
    }
  }

  // Whether the instance names something that the template's own file may not know.
  static bool needs_its_user(const Instance& instance, const Source& source) {
    const auto is_foreign = [&](const std::string& type) {
      const std::string name = without_template_arguments(type);
      const std::vector<std::string_view> words = words_in(name);
      if (words.empty() || manifest::format_of_type(type) || source.number_classes.contains(type)) {
        return false;
      }
      const bool is_constant =
          std::isdigit(static_cast<unsigned char>(words.back().front())) != 0 || type == "true" ||
          type == "false";
      return !is_constant && !mentions_any(source.file, {std::string(words.back())});
    };
    const auto has_foreign_type = [&](const Parameter& parameter) {
      return is_foreign(passed_type(parameter.type).target);
    };
    return std::ranges::any_of(instance.context, is_foreign) ||
           std::ranges::any_of(instance.function.parameters, has_foreign_type);
  }

  void add_instance(const Source& source, const DeclaredFunction& declared,
                    const Instance& instance, const Subject& setting) {
    auto candidates = candidates_for(instance);
    if (const auto* obstacle = std::get_if<Obstacle>(&candidates)) {
      obstacles_.try_emplace(&declared, *obstacle);
      return;
    }
    for (Candidate& candidate : std::get<std::vector<Candidate>>(candidates)) {
      if (!calls_.emplace(&source, candidate.call, candidate.type).second) continue;
      attempts_.push_back({&source, &declared, &setting, std::move(candidate)});
    }
  }

  const Request& request_;
  Tree tree_;
  std::optional<CompileCommands> commands_;
  DeclarationCache declarations_;
  ReadingOptions options_;
  std::vector<Source> sources_;
  std::vector<std::optional<Usage>> usages_;
  bool knows_all_uses_ = true;
  std::set<std::tuple<const Source*, std::string, std::string>> calls_;  // with their types
  std::vector<std::pair<const Source*, const DeclaredFunction*>> helpers_;
  std::vector<Attempt> attempts_;
  ObstacleMap obstacles_;
};

}  // namespace

Discovery discover(const Request& request) {
  if (!request.compiler.prebuilt.empty()) throw UserError("scan needs a compiler; drop --prebuilt");
  return Scanner(request).run();
}

}  // namespace atomcheck::scan
