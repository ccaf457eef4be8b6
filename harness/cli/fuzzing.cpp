#include "cli/fuzzing.h"
#include "cli/durations.h"

#include <fmt/format.h>

#include <charconv>
#include <iostream>

#include "fuzz/fuzz.h"
#include "support/error.h"

namespace atomcheck::cli {
namespace {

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

}  // namespace

Report run_fuzzer(std::span<const Subject> subjects, pipeline::Options options,
                  const Invocation& invocation) {
  const fuzz::Plan plan{parse_time(invocation.time.value_or("")), parse_shard(invocation.shard),
                        invocation.corpus};
  options.device = invocation.device;
  if (invocation.device && options.engines == engine::Engines::automatic) {
    options.engines = engine::Engines::both;
  }
  std::cerr << fmt::format("fuzzing with --seed {}\n", options.seed);
  return fuzz::run(subjects, std::move(options), plan);
}

}  // namespace atomcheck::cli
