#include "manifest/scenario_spec.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/case.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::manifest {
namespace {

struct GivenOption {
  std::string_view name;
  bool is_set = false;
};

// What a manifest's defaults say is for those of its subjects that it suits.
void refuse_any(const SubjectSpec& spec, std::initializer_list<GivenOption> options,
                std::string_view reason) {
  for (const auto& [name, is_set] : options) {
    if (!is_set || std::ranges::count(spec.inherited, name) > 0) continue;
    throw UserError(fmt::format("--{} {}", name, reason));
  }
}

void refuse_call_options(const SubjectSpec& spec) {
  refuse_any(spec,
             {{"function", !spec.function.empty()},
              {"call", !spec.call.empty()},
              {"type", !spec.types.empty()},
              {"op", !spec.ops.empty()},
              {"format", !spec.format.empty()},
              {"fields", !spec.fields.empty()},
              {"reference", !spec.reference.empty()},
              {"operand-type", !spec.operand_type.empty()},
              {"order", !spec.order.empty()},
              {"returns", !spec.returns.empty()},
              {"nan", !spec.nan.empty()},
              {"space", !spec.spaces.empty()},
              {"scope", !spec.scope.empty()},
              {"collective", !spec.collective.empty()},
              {"values", !spec.values.empty()},
              {"ulp", spec.ulp != 0},
              {"block-size", spec.block_size != 0}},
             "describes a call on one cell, and a scenario has none; drop it, or drop --scenario");
}

void require_launch(const SubjectSpec& spec) {
  if (spec.grid == 0 || spec.block == 0) {
    throw UserError("a scenario needs its launch, such as --grid 2 --block 64");
  }
  if (spec.block > max_threads_per_block) {
    throw UserError(fmt::format("a block has at most {} threads", max_threads_per_block));
  }
  if (std::uint64_t{spec.grid} * spec.block > max_threads) {
    throw UserError(fmt::format("a scenario has at most {} threads in all", max_threads));
  }
}

}  // namespace

void resolve_scenario(const SubjectSpec& spec, Subject& subject) {
  refuse_call_options(spec);
  require_launch(spec);
  const std::string function = function_name("scenario", spec.scenario);
  subject.name = spec.name.empty() ? function : spec.name;
  subject.call = function + "()";
  subject.spaces = {Space::global};
  subject.setup = function_name("setup", spec.setup);
  subject.scenario = Scenario{spec.grid, spec.block, function_name("verify", spec.verify)};
}

void refuse_scenario_options(const SubjectSpec& spec) {
  refuse_any(
      spec,
      {{"verify", !spec.verify.empty()}, {"grid", spec.grid != 0}, {"block", spec.block != 0}},
      "is only for a scenario; add --scenario NAME, or drop it");
}

std::string function_name(std::string_view option, std::string_view name) {
  const std::string_view trimmed = trim(name);
  const std::string_view before_arguments = trimmed.substr(0, trimmed.find('<'));
  const bool is_name = std::ranges::all_of(
      before_arguments, [](char letter) { return is_identifier_letter(letter) || letter == ':'; });
  if (is_name && trimmed.empty() == name.empty()) return std::string(trimmed);
  throw UserError(
      fmt::format("--{} takes the name of a __device__ void function with no "
                  "parameters, not '{}'",
                  option, name));
}

}  // namespace atomcheck::manifest
