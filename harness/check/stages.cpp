#include "check/stages.h"

#include <algorithm>

#include "check/wide_stage.h"
#include "generate/cases.h"
#include "generate/implicit.h"
#include "support/hash.h"
#include "support/rounding.h"

namespace atomcheck::check {
namespace {

using generate::Contention;

// A contended case costs about as much as a hundred single calls.
constexpr std::uint64_t cases_per_contended = 25;
constexpr std::uint64_t solos_per_launch = 4096;
constexpr std::uint64_t contended_per_launch = 256;
// The simulator's parts are smaller, so that there are enough of them for every core.
constexpr std::uint64_t parts_per_launch = 32;
constexpr std::size_t races_per_part = 4;
constexpr std::uint32_t smallest_large_history = 1 << 14;
// Implicit cases have no cycles, no special values and no crowds of 1,024, so some stay explicit.
constexpr std::size_t histories_per_explicit = 32;

enum Stage : std::uint8_t { specials, solos, races, contended, large };

class Stages {
 public:
  Stages(engine::Runner& runner, triage::Triager& triager, results::ResultBuilder& builder,
         std::uint64_t seed)
      : runner_(runner),
        triager_(triager),
        builder_(builder),
        domain_(runner.domain()),
        seed_(mix(seed, static_cast<std::uint64_t>(domain_.space))) {}

  void run_specials() { triager_.learn(generate::special_solos(domain_, mix(seed_, specials))); }

  void run_races(unsigned schedules) {
    const std::uint64_t seed = mix(seed_, races);
    const std::vector<Case> cases = generate::special_races(domain_, seed);
    const std::size_t per_part = is_simulated() ? races_per_part : cases.size() + 1;
    triager_.run_parts(ceil_div(cases.size(), per_part), [&](std::size_t part, auto& triager) {
      const std::span rest = std::span(cases).subspan(part * per_part);
      triager.explore(rest.first(std::min(per_part, rest.size())), mix(seed, part), schedules);
    });
  }

  // The classes take turns, so that each gets its share however few cases there are.
  void run_random(Stage stage, std::uint64_t count, const std::vector<Contention>& classes,
                  const std::function<void(std::uint64_t)>& on_cases) {
    const std::uint64_t per_part = (stage == solos ? solos_per_launch : contended_per_launch) /
                                   (is_simulated() ? parts_per_launch : 1);
    const auto size_of = [&](std::size_t part) {
      return std::min(per_part, count - part * per_part);
    };
    const auto run_part = [&](std::size_t part, triage::Triager& triager) {
      const std::uint64_t first = part * per_part;
      std::vector<Case> batch;
      for (std::uint64_t index = first; index < first + size_of(part); ++index) {
        batch.push_back(generate::draw(domain_, classes[index % classes.size()],
                                       mix(mix(seed_, stage), index)));
      }
      triager.run(batch, mix(seed_, first));
    };
    triager_.run_parts(ceil_div(count, per_part), run_part,
                       [&](std::size_t part) { on_cases(size_of(part)); });
  }

  // Grows step by step, and stops where a slow subject would only run into the engine's limits.
  void run_large(std::uint32_t history_calls, unsigned histories) {
    if (history_calls == 0) return;
    std::vector<std::uint32_t> sizes(histories, history_calls);
    for (std::uint32_t size = history_calls / 4; size >= smallest_large_history; size /= 4) {
      sizes.insert(sizes.begin(), 2, size);
    }
    const bool may_be_implicit = !is_simulated() && generate::has_implicit_cases(domain_);
    const std::size_t first_of_largest = sizes.size() - histories;
    for (std::size_t step = 0; step < sizes.size(); ++step) {
      const bool grows = step == 0 || sizes[step] > sizes[step - 1];
      if (builder_.has_fault() || builder_.is_inconclusive() || (grows && !runner_.can_go_larger()))
        return;
      const std::uint64_t seed = mix(mix(seed_, large), step);
      if (may_be_implicit && step > first_of_largest &&
          (step - first_of_largest) % histories_per_explicit != 0) {
        triager_.run(generate::draw_implicit(domain_, sizes[step], seed), seed);
      } else {
        const Case input = generate::draw_large(domain_, sizes[step], seed);
        triager_.run({&input, 1}, seed);
      }
    }
  }

 private:
  bool is_simulated() const { return runner_.engine() == Engine::sim; }

  engine::Runner& runner_;
  triage::Triager& triager_;
  results::ResultBuilder& builder_;
  const generate::Domain& domain_;
  std::uint64_t seed_;
};

}  // namespace

void run_stages(engine::Runner& runner, triage::Triager& triager, results::ResultBuilder& builder,
                const Budget& budget, std::uint64_t seed,
                const std::function<void(std::uint64_t)>& on_cases) {
  const std::vector<Contention> classes = generate::contended_classes(runner.domain());
  const std::uint64_t contended_cases =
      std::max<std::uint64_t>(budget.cases / cases_per_contended,
                              std::min<std::uint64_t>(budget.cases / 2, 4 * classes.size()));
  builder.expect_classes(runner.domain());

  Stages stages(runner, triager, builder, seed);
  stages.run_specials();
  stages.run_random(solos, budget.cases - contended_cases, {Contention::alone}, on_cases);
  stages.run_races(budget.schedules);
  stages.run_random(contended, contended_cases, classes, on_cases);
  run_wide_cases(runner, triager, builder, seed,
                 std::min<std::uint64_t>(5 * budget.cases, longest_starvation));
  stages.run_large(budget.history_calls, budget.histories);
}

}  // namespace atomcheck::check
