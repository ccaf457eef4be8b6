#include "cli/fuzzing.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <csignal>
#include <iostream>
#include <map>

#include "cli/output.h"
#include "fuzz/fuzz.h"
#include "model/names.h"
#include "report/summary.h"
#include "support/error.h"

namespace atomcheck::cli {
namespace {

constexpr double longest_fuzz_seconds = 366 * 24 * 3600;

// "8h", "1h30m", "1.5m", or seconds alone.
std::chrono::milliseconds parse_time(const std::string& text) {
  const std::map<std::string, double> units{{"ms", 0.001}, {"s", 1},    {"m", 60},
                                            {"min", 60},   {"h", 3600}, {"d", 24 * 3600}};
  double seconds = 0;
  const char* const end = text.data() + text.size();
  for (const char* next = text.data(); next != end && seconds >= 0;) {
    const bool is_first = next == text.data();
    double amount = -1;
    next = std::from_chars(next, end, amount, std::chars_format::fixed).ptr;
    std::string unit;
    for (; next != end && std::isalpha(static_cast<unsigned char>(*next)) != 0; ++next) {
      unit += static_cast<char>(std::tolower(*next));
    }
    if (unit.empty() && is_first && next == end) unit = "s";
    seconds = amount >= 0 && units.contains(unit) ? seconds + amount * units.at(unit) : -1;
  }
  if (seconds < 0.001 || seconds > longest_fuzz_seconds) {
    throw UserError(fmt::format(
        "--time takes a length such as 90s, 20m, 8h or 1h30m, up to 366d, not '{}'", text));
  }
  return std::chrono::round<std::chrono::milliseconds>(std::chrono::duration<double>(seconds));
}

Shard parse_shard(const std::string& text) {
  Shard shard{0, 0};
  const char* const end = text.data() + text.size();
  const char* next = std::from_chars(text.data(), end, shard.index).ptr;
  if (next != end && *next == '/') next = std::from_chars(next + 1, end, shard.count).ptr;
  if (next != end || shard.index < 1 || shard.index > shard.count || shard.count > max_shards) {
    throw UserError(fmt::format("--shard takes I/N, with I from 1 to N and N up to {}, not '{}'",
                                max_shards, text));
  }
  return shard;
}

// A blocked signal stays pending, for any thread to see. Children inherit the mask, so a signal to
// the whole process group does not take the GPU workers away in the middle of a launch.
void hold_stop_signals() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  // Under nohup it must stay ignored, and a blocked signal would not.
  struct sigaction on_hangup{};
  sigaction(SIGHUP, nullptr, &on_hangup);
  if (on_hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  // Whoever reads our output may get the same signal, and the report files must still be written.
  std::signal(SIGPIPE, SIG_IGN);
}

bool has_stop_signal() {
  sigset_t pending;
  sigpending(&pending);
  return std::ranges::any_of(std::array{SIGINT, SIGTERM, SIGHUP},
                             [&](int signal) { return sigismember(&pending, signal) == 1; });
}

}  // namespace

Report run_fuzzer(std::span<const Subject> subjects, const pipeline::Options& options,
                  const Invocation& invocation, ProgressDisplay&) {
  fuzz::Plan plan{.time = parse_time(invocation.time),
                  .shard = parse_shard(invocation.shard),
                  .corpus = invocation.corpus,
                  .has_enough = has_stop_signal};
  pipeline::Options fuzzing = options;
  fuzzing.device = invocation.device;
  if (invocation.device && options.engines == engine::Engines::automatic) {
    fuzzing.engines = engine::Engines::both;
  }
  hold_stop_signals();
  reserve_report_files(invocation);
  std::cerr << fmt::format("fuzzing with --seed {}\n", options.seed);
  return fuzz::run(subjects, fuzzing, plan);
}

}  // namespace atomcheck::cli
