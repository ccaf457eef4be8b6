#include "symbolic/code.h"

#include <algorithm>

#include "ir/flow.h"

namespace atomcheck::symbolic {
namespace {

template <typename Key, typename Value, typename Find>
const Value& remembered(std::map<Key, Value>& known, const Key& key, const Find& find) {
  const auto found = known.find(key);
  return (found != known.end() ? found : known.emplace(key, find()).first)->second;
}

bool may_pass_time(const ir::Action& action) {
  const auto may_be_local = [](const ir::Address& address) {
    return address.space == ir::Space::local || address.space == ir::Space::generic;
  };
  if (const auto* load = std::get_if<ir::Load>(&action)) return may_be_local(load->address);
  if (const auto* store = std::get_if<ir::Store>(&action)) return may_be_local(store->address);
  return std::holds_alternative<ir::Compute>(action) ||
         std::holds_alternative<ir::Branch>(action) ||
         std::holds_alternative<ir::ReadSpecial>(action) ||
         std::holds_alternative<ir::Yield>(action) || std::holds_alternative<ir::Fence>(action);
}

}  // namespace

Code::Code(const ir::Program& code)
    : program(code),
      is_head_(code.code.size()),
      open_results_(ir::open_results(code)),
      live_(ir::live_registers(code)) {
  for (ir::Label label = 0; label < program.code.size(); ++label) {
    const auto* branch = std::get_if<ir::Branch>(&program.code[label].action);
    if (branch != nullptr && branch->target <= label) is_head_[branch->target] = true;
    const auto* collective = std::get_if<ir::WarpCollective>(&program.code[label].action);
    if (collective != nullptr && collective->op == ir::WarpOp::active_mask)
      active_masks_.push_back(label);
  }
}

const std::vector<bool>& Code::loop_around(ir::Label label) {
  return remembered(loops_, label, [&] { return ir::innermost_loop(program, label); });
}

bool Code::can_reach(ir::Label from, ir::Label to) {
  return remembered(reachable_, from, [&] { return ir::reachable_from(program, from); })[to];
}

bool Code::has_collective(const std::vector<bool>& instructions) const {
  for (ir::Label label = 0; label < instructions.size(); ++label) {
    if (instructions[label] && ir::is_one_of<ir::WarpCollective>(program, label)) return true;
  }
  return false;
}

bool Code::has_collective_after(ir::Label from, ir::Label end) {
  return remembered(collectives_after_, std::pair(from, end),
                    [&] { return has_collective(ir::reachable_from(program, from, end)); });
}

bool Code::has_active_mask_after(ir::Label from) {
  return std::ranges::any_of(active_masks_,
                             [&](ir::Label label) { return can_reach(from, label); });
}

bool Code::asks_who_is_active(ir::Label label) const {
  return std::ranges::count(active_masks_, label) != 0;
}

bool Code::may_ask_twice_who_is_active() {
  return std::ranges::any_of(active_masks_,
                             [&](ir::Label label) { return has_active_mask_after(label + 1); });
}

bool Code::has_collective_in_loop(ir::Label label) {
  return remembered(collectives_in_loop_, label,
                    [&] { return has_collective(loop_around(label)); });
}

std::set<ir::Label> Code::exits_of(const std::vector<bool>& loop) const {
  std::set<ir::Label> exits;
  for (ir::Label label = 0; label < loop.size(); ++label) {
    if (!loop[label]) continue;
    for (const ir::Label next : ir::successors_of(program, label)) {
      if (!loop[next]) exits.insert(next);
    }
  }
  return exits;
}

std::vector<bool> Code::delay_body(ir::Label head) const {
  std::vector<bool> body = ir::loop_at(program, head);
  std::set<ir::Register> written;
  for (ir::Label label = 0; label < body.size(); ++label) {
    if (!body[label]) continue;
    if (!may_pass_time(program.code[label].action)) return {};
    written.insert(ir::dataflow_of(program.code[label].action).writes);
  }
  const auto is_written = [&](ir::Register index) { return written.contains(index); };
  const auto reads_result = [&](ir::Label exit) {
    return std::ranges::any_of(live_at(exit), is_written);
  };
  return std::ranges::any_of(exits_of(body), reads_result) ? std::vector<bool>() : body;
}

const std::vector<bool>* Code::delay_at(ir::Label head) {
  if (!is_head_[head]) return nullptr;
  const std::vector<bool>& body = remembered(delays_, head, [&] { return delay_body(head); });
  return body.empty() ? nullptr : &body;
}

std::optional<ir::Label> Code::exit_of_idle_loop(ir::Label head) {
  return remembered(idle_exits_, head, [&]() -> std::optional<ir::Label> {
    const std::vector<bool>& body = *delay_at(head);
    for (ir::Label label = 0; label < body.size(); ++label) {
      if (body[label] && ir::is_one_of<ir::Load, ir::Store, ir::Fence>(program, label))
        return std::nullopt;
    }
    const std::set<ir::Label> exits = exits_of(body);
    return exits.size() == 1 ? std::optional(*exits.begin()) : std::nullopt;
  });
}

}  // namespace atomcheck::symbolic
