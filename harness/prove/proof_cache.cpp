#include "prove/proof_cache.h"

#include <fmt/format.h>

#include "probe/inspection.h"
#include "ptx/module.h"
#include "support/text.h"
#include "symbolic/argument.h"

namespace atomcheck::prove {
namespace {

// Of its target, a proof heeds only whether a warp runs in lock step.
std::string code_key(const engine::Target& target, const probe::Kernel& kernel) {
  const std::string_view ptx = kernel.ptx;
  const std::string_view past_target = ptx.substr(ptx.find('\n', ptx.find(".target")));
  return fmt::format("{}\n{}\n{}", target.arch.number < 70, probe::canonical_code(past_target),
                     probe::canonical_code(target.probe.reference.ptx));
}

}  // namespace

symbolic::Proof ProofCache::prove_kernel(const engine::Target& target,
                                         const probe::Kernel& kernel) const {
  const ir::Program program = ptx::Module(kernel.ptx).lower(kernel.entry);
  const symbolic::Setting setting{kernel.space, probe::semantics_of(target.probe, kernel),
                                  sees_array(target.subject), probe::passes_wide_index(kernel),
                                  !target.subject.setup.empty()};
  symbolic::Proof proof = symbolic::prove(program, setting, limits_);
  for (symbolic::Conclusion& conclusion : proof.conclusions) {
    if (!conclusion.instruction) continue;
    const ir::Origin& origin = program.origins[program.code[*conclusion.instruction].origin];
    const std::string source = probe::source_of(target.probe, origin);
    if (!source.empty()) conclusion.result.reason += fmt::format(" (at {})", source);
  }
  return proof;
}

symbolic::Proof ProofCache::proof_of(const pipeline::Task& task, const probe::Kernel& kernel) {
  const engine::Target& target = task.target;
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] = proofs_.try_emplace({task.subject, code_key(target, kernel)});
  if (is_new)
    entry->second = std::async(std::launch::deferred, [&] { return prove_kernel(target, kernel); });
  const std::shared_future<symbolic::Proof> proof = entry->second;
  lock.unlock();
  return proof.get();
}

bool sees_array(const Subject& subject) {
  const std::string& call = subject.call;
  return contains(call, "{base}") || contains(call, "{index}") || contains(call, "{count}");
}

symbolic::Proof not_attempted(const Semantics& semantics) {
  return symbolic::all_open(semantics, "not tried, since the simulator found a fault first");
}

}  // namespace atomcheck::prove
