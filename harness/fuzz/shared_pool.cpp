#include "fuzz/shared_pool.h"

#include "fuzz/case_sampler.h"
#include "generate/mutate.h"
#include "support/error.h"

namespace atomcheck::fuzz {
namespace {

constexpr std::chrono::seconds time_between_saves{10};

// An edit of the subject, or another release, can change what a recipe makes.
std::optional<generate::Recipe> recipe_if_current(const generate::Domain& domain,
                                                  const KeptCase& kept) {
  try {
    generate::Recipe recipe = generate::parse_recipe(kept.recipe);
    if (generate::make(domain, recipe) != kept.input) return std::nullopt;
    return recipe;
  } catch (const UserError&) {
    return std::nullopt;
  }
}

}  // namespace

SharedPool::SharedPool(const engine::Simulation& simulation, Corpus& corpus)
    : target_(simulation.target()),
      space_(simulation.kernel().space),
      corpus_(corpus),
      pool_(std::make_shared<Features>(simulation.program(), target_.probe.semantics)) {}

std::vector<Input> SharedPool::load(const generate::Domain& domain) {
  const std::scoped_lock lock(mutex_);
  std::vector<Input> cases;
  for (const KeptCase& kept : corpus_.kept(target_, space_)) {
    if (!generate::suits(domain, kept.input)) continue;
    saved_.insert(hash_of(kept.input));
    cases.push_back({kept.input, recipe_if_current(domain, kept)});
  }
  return cases;
}

Pool SharedPool::pool() const {
  const std::scoped_lock lock(mutex_);
  return pool_;
}

void SharedPool::absorb(const Pool& copy) {
  std::unique_lock lock(mutex_);
  pool_.absorb(copy);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_save_) return;
  next_save_ = now + time_between_saves;
  lock.unlock();
  save();
}

void SharedPool::save() {
  const std::scoped_lock lock(mutex_);
  std::set<std::uint64_t> hashes;
  std::vector<KeptCase> cases;
  for (const std::shared_ptr<const Input>& made : pool_.cases()) {
    if (!hashes.insert(hash_of(made->input)).second) continue;
    cases.push_back({made->recipe ? generate::text_of(*made->recipe) : "", made->input});
  }
  if (cases.empty() || hashes == saved_) return;
  saved_.insert(hashes.begin(), hashes.end());
  corpus_.keep(target_, space_, std::move(cases), saved_);
  saved_ = std::move(hashes);
}

}  // namespace atomcheck::fuzz
