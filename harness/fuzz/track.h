// All that a run knows about one subject on one target: what its turns have learned and found.
#pragma once

#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "fuzz/fleet.h"
#include "fuzz/fuzz.h"
#include "fuzz/stock.h"
#include "fuzz/turn.h"

namespace atomcheck::fuzz {

// What a run's tracks share.
struct Setting {
  const campaign::Options& options;
  const Plan& plan;
  const Fleet& fleet;
  Corpus& corpus;
  std::function<bool()> must_stop;
  std::mutex announcing;
};

// For use from any thread. A kernel is an index into the target's.
class Track {
 public:
  Track(const campaign::Target& target, Setting& setting);

  const campaign::Target& target() const { return target_; }

  void take_simulator_turn(std::size_t kernel);
  void take_gpu_turn(std::size_t kernel, std::size_t model, gpu::Device& device);
  void save_pools();

  // With their verdicts, as they stand.
  std::vector<Result> results() const;

 private:
  // One kernel on one engine.
  struct Course {
    std::mutex opening;  // held during the first turn, which the others build on
    std::uint64_t turns = 0;
    bool is_open = false;
    bool has_stopped = false;
    Policy policy;
  };

  // One engine: the simulator, or a model of GPU.
  struct Account {
    Account(const Result& blank, std::size_t kernels) : ledger(blank), courses(kernels) {}

    campaign::Ledger ledger;
    std::vector<Course> courses;
    unsigned dead_workers = 0;
  };

  using Take = std::function<void(Turn&, campaign::Simulation&)>;

  void take_turn(Account& account, std::size_t kernel, const Take& take);
  Turn begin_turn(Account& account, std::size_t kernel, const campaign::Simulation& simulation);
  void end_turn(Account& account, std::size_t kernel, Turn turn);
  void save_failures();
  Result result_of(const Account& account) const;
  std::vector<Result> results_while_locked() const;
  void doubt_quiet_failures(std::vector<Result>& results) const;

  const campaign::Target& target_;
  Setting& setting_;

  mutable std::mutex mutex_;
  std::deque<Account> accounts_;  // the simulator's, then one for each model
  std::vector<std::optional<Stock>> stocks_;
  std::map<Kind, std::filesystem::path> case_files_;
};

}  // namespace atomcheck::fuzz
