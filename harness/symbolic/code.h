// The program under proof, with what its control flow shows. Each answer is worked out once.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "ir/program.h"

namespace atomcheck::symbolic {

class Code {
 public:
  explicit Code(const ir::Program& code);

  const ir::Program& program;

  // Whether a branch leads back to it.
  bool is_head(ir::Label label) const { return is_head_[label]; }
  bool has_open_result(ir::Label label) const { return open_results_[label]; }
  std::span<const ir::Register> live_at(ir::Label label) const { return live_[label]; }

  // See ir::innermost_loop.
  const std::vector<bool>& loop_around(ir::Label label);
  bool can_reach(ir::Label from, ir::Label to);
  bool has_collective_after(ir::Label from, ir::Label end = ir::no_label);
  bool asks_who_is_active(ir::Label label) const;
  bool has_active_mask_after(ir::Label from);
  bool may_ask_twice_who_is_active();
  bool has_collective_in_loop(ir::Label label);

  // The instructions of the loop at `head`, if it has no effect and nobody reads its results.
  const std::vector<bool>* delay_at(ir::Label head);
  // Where such a loop ends, if that is one place and it has no access or fence.
  std::optional<ir::Label> exit_of_idle_loop(ir::Label head);
  // For a loop whose generic addresses turn out not to be local.
  void rule_out_as_delay(ir::Label head) { delays_[head].clear(); }

 private:
  bool has_collective(const std::vector<bool>& instructions) const;
  std::set<ir::Label> exits_of(const std::vector<bool>& loop) const;
  std::vector<bool> delay_body(ir::Label head) const;

  std::vector<bool> is_head_;
  std::vector<bool> open_results_;
  std::vector<std::vector<ir::Register>> live_;
  std::map<ir::Label, std::vector<bool>> loops_;
  std::map<ir::Label, std::vector<bool>> reachable_;
  std::map<ir::Label, std::vector<bool>> delays_;
  std::map<std::pair<ir::Label, ir::Label>, bool> collectives_after_;
  std::map<ir::Label, bool> collectives_in_loop_;
  std::map<ir::Label, std::optional<ir::Label>> idle_exits_;
  std::vector<ir::Label> active_masks_;
};

}  // namespace atomcheck::symbolic
