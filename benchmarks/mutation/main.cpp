// Mutates correct subjects, and fails unless check kills 99% of the mutants that are not proved
// correct, and no mutant is both killed and proved.
#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cstdio>
#include <map>

#include "manifest/manifest_file.h"
#include "mutations.h"
#include "pipeline/targets.h"
#include "support/hash.h"
#include "support/parallel.h"
#include "trial.h"

namespace atomcheck::mutation {
namespace {

constexpr std::uint64_t fixed_seed = 1;

struct Suite {
  const char* file;
  std::size_t least_mutants;
  unsigned lanes;
  unsigned kills_per_survivor;
};

constexpr Suite of_threads{ATOMCHECK_MUTATION_FOLDER "/subjects.cuh", 500, 0, 99};
// Many of these are harmless in ways that the prover cannot see, so they only test the prover.
constexpr Suite of_groups{ATOMCHECK_MUTATION_FOLDER "/groups.cuh", 100, 3, 0};

// One subject in its two probes.
struct Original {
  engine::Target checked;
  probe::Probe proved;
  unsigned lanes;
};

struct Mutant {
  const Original* original;
  Mutation of_checked;
  Mutation of_proved;
};

enum Outcome : std::uint8_t { killed, proved, survived, contradicted };
constexpr std::array outcome_names{"killed", "proved", "survived", "contradicted"};
using Tally = std::array<std::size_t, outcome_names.size()>;

std::vector<Original> compile_originals(const Suite& suite) {
  const pipeline::Options options{.jobs = available_cores()};
  const compile::Compiler compiler = pipeline::make_compiler(options);
  Report notes;
  const std::vector<probe::Request> requests =
      pipeline::requests_for(manifest::read_annotated_header(suite.file), options, compiler, notes);
  const std::vector<engine::Target> targets =
      pipeline::targets_of(requests, compiler.compile(requests, probe::Purpose::campaign));
  const std::vector<probe::Probe> proofs = compiler.compile(requests, probe::Purpose::proof);

  std::vector<Original> originals;
  for (std::size_t index = 0; index < targets.size(); ++index) {
    const std::string error = targets[index].probe.error + proofs[index].error;
    if (!error.empty()) throw std::runtime_error(error);
    originals.push_back({targets[index], proofs[index], suite.lanes});
  }
  return originals;
}

std::vector<Mutant> mutants_of(const std::vector<Original>& originals) {
  std::vector<Mutant> mutants;
  for (const Original& original : originals) {
    const std::vector<Mutation> checked = mutations_of(original.checked.probe.kernels.at(0).ptx);
    const std::vector<Mutation> others = mutations_of(original.proved.single_calls.at(0).ptx);
    const auto is_same = [](const Mutation& left, const Mutation& right) {
      // Labels are numbered across the module.
      return left.after == right.after && (left.before == right.before || left.before[0] == '@');
    };
    if (checked.empty() || !std::ranges::equal(checked, others, is_same)) {
      throw std::runtime_error(original.checked.subject.name + " differs between its two probes");
    }
    for (std::size_t index = 0; index < checked.size(); ++index) {
      // Most other changes to a lock only give another lock, which says nothing of check.
      const std::string& family = checked[index].family;
      const bool weakens = family == "order" || family == "scope" || family == "fence";
      if (!weakens && original.checked.subject.name.starts_with("ordered")) continue;
      mutants.push_back({&original, checked[index], others[index]});
    }
  }
  return mutants;
}

// The first of a shuffle that is the same everywhere, as std::shuffle's is not.
void keep_sample(std::vector<Mutant>& mutants, std::size_t size) {
  size = std::min(size, mutants.size());
  for (std::size_t index = 0; index < size; ++index) {
    std::swap(mutants[index], mutants[index + mix(fixed_seed, index) % (mutants.size() - index)]);
  }
  mutants.resize(size);
}

// A mutant's death means something only if its original lives.
void require_correct(const Original& original) {
  const Fate fate = put_on_trial(original.checked, original.proved, original.lanes, fixed_seed);
  if (fate.proved && !fate.killed) return;
  throw std::runtime_error(fmt::format("the unmutated {} is not shown correct: {}",
                                       original.checked.subject.name, fate.detail));
}

Outcome outcome_of(const Mutant& mutant) {
  Original changed = *mutant.original;
  std::string& checked_ptx = changed.checked.probe.kernels[0].ptx;
  std::string& proved_ptx = changed.proved.single_calls[0].ptx;
  checked_ptx = mutated(checked_ptx, mutant.of_checked);
  proved_ptx = mutated(proved_ptx, mutant.of_proved);
  const Fate fate = put_on_trial(changed.checked, changed.proved, changed.lanes, fixed_seed);

  Outcome outcome = fate.proved ? proved : survived;
  if (fate.killed) outcome = fate.proved ? contradicted : killed;
  fmt::print("{} | {} | {} | {} | {} | {}\n", outcome_names[outcome], changed.checked.subject.name,
             mutant.of_checked.family, mutant.of_checked.before, mutant.of_checked.after,
             fate.detail);
  std::fflush(stdout);
  return outcome;
}

bool meets_targets(const Suite& suite, const std::vector<Mutant>& mutants) {
  std::vector<Outcome> outcomes(mutants.size());
  parallel_for(mutants.size(), available_cores(),
               [&](std::size_t index) { outcomes[index] = outcome_of(mutants[index]); });

  std::map<std::string, Tally> by_family;
  Tally total{};
  for (std::size_t index = 0; index < mutants.size(); ++index) {
    ++by_family[mutants[index].of_checked.family][outcomes[index]];
    ++total[outcomes[index]];
  }
  const auto print_row = [](std::string_view name, const auto& row) {
    fmt::print("{:14} {:>8} {:>8} {:>8} {:>12}\n", name, row[0], row[1], row[2], row[3]);
  };
  print_row("", outcome_names);
  for (const auto& [family, tally] : by_family) print_row(family, tally);
  print_row("all", total);
  return total[contradicted] == 0 && total[killed] > 0 &&
         total[killed] >= suite.kills_per_survivor * total[survived];
}

bool run(const Suite& suite, std::optional<std::size_t> sample_size) {
  const std::vector<Original> originals = compile_originals(suite);
  std::vector<Mutant> mutants = mutants_of(originals);
  if (mutants.size() < suite.least_mutants)
    throw std::runtime_error(fmt::format("there are only {} mutants", mutants.size()));
  fmt::print("{} mutants of {} subjects\n", mutants.size(), originals.size());
  if (sample_size) {
    keep_sample(mutants, *sample_size);
    require_correct(*mutants.at(0).original);
  } else {
    std::ranges::for_each(originals, require_correct);
  }
  return meets_targets(suite, mutants);
}

}  // namespace
}  // namespace atomcheck::mutation

int main(int count, char** arguments) {
  try {
    CLI::App app("Measures how many mutants of correct atomics check kills.");
    std::optional<std::size_t> sample_size;
    app.add_option("sample", sample_size, "How many mutants to try; all by default")
        ->check(CLI::Range(1, 1'000'000));
    bool is_of_groups = false;
    app.add_flag("--groups", is_of_groups, "Mutate atomics whose lanes work together");
    try {
      app.parse(count, arguments);
    } catch (const CLI::ParseError& error) {
      return app.exit(error) == 0 ? 0 : 2;
    }
    using namespace atomcheck::mutation;
    return run(is_of_groups ? of_groups : of_threads, sample_size) ? 0 : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "mutation_score: %s\n", error.what());
    return 2;
  }
}
