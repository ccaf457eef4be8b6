#include "engine/target.h"

namespace atomcheck::engine {

Result blank_result(const Target& target, Engine engine, std::string device) {
  return {.subject = target.subject.name,
          .arch = target.arch,
          .engine = engine,
          .device = std::move(device),
          .verdict = target.probe.error.empty() ? Verdict::inconclusive : Verdict::error,
          .reason = target.probe.error,
          .code_is_rejected = target.probe.code_is_rejected,
          .tested = target.probe.tested,
          .warnings = target.probe.warnings};
}

}  // namespace atomcheck::engine
