// The runnable tasks, as a list that changes in constant time.
#pragma once

#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "sim/scheduler.h"

namespace atomcheck::sim {

class TaskSet {
 public:
  void reset(std::size_t tasks) {
    members_.clear();
    positions_.resize(tasks);
    next_in_turn_ = 0;
  }

  std::span<const TaskId> members() const { return members_; }

  void insert(TaskId task) {
    positions_[task] = members_.size();
    members_.push_back(task);
  }

  void erase(TaskId task) {
    swap(task, members_.back());
    members_.pop_back();
  }

  // Gives the task's place to each of the others in turn, so that even a scheduler that always
  // picks the first gets round to all of them.
  void give_way(TaskId task) { swap(task, members_[++next_in_turn_ % members_.size()]); }

 private:
  void swap(TaskId first, TaskId second) {
    std::swap(members_[positions_[first]], members_[positions_[second]]);
    std::swap(positions_[first], positions_[second]);
  }

  std::vector<TaskId> members_;
  std::vector<std::size_t> positions_;
  std::uint32_t next_in_turn_ = 0;
};

}  // namespace atomcheck::sim
