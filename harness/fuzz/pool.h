// The cases of one kernel that are worth keeping: for each feature, the smallest that reached it.
// So a pool never holds more cases than there are features, however long the run.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "fuzz/features.h"
#include "generate/recipe.h"

namespace atomcheck::fuzz {

struct Input {
  Case input;
  std::optional<generate::Recipe> recipe;  // none if today's generators cannot make it

  // Of the schedule that it runs under.
  std::uint64_t seed() const { return recipe ? recipe->seeds.back() : 0; }
};

// With no order from the engine, a larger case from the simulator's pool may be undecidable.
inline bool can_be_judged_on_a_gpu(const Case& input) {
  return input.calls.size() <= 8;
}

// Cheap to copy: each thread works on a copy, and hands it back.
class Pool {
 public:
  explicit Pool(std::shared_ptr<const Features> features);

  void offer(const Input& made, const engine::Trial& trial);
  void absorb(const Pool& copy);

  // Each once. With `of_the_code`, only those that are kept for an edge or a retry depth.
  std::vector<std::shared_ptr<const Input>> cases(bool of_the_code = false) const;

  // Adds what was reached.
  void count_into(Coverage& coverage) const;

 private:
  bool is_better(const Input& made, Feature feature) const;

  std::shared_ptr<const Features> features_;
  std::vector<bool> reached_;
  std::vector<std::shared_ptr<const Input>> smallest_;
  std::uint32_t retry_depth_ = 0;
};

}  // namespace atomcheck::fuzz
