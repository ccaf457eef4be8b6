#include "results/save.h"

#include <fmt/format.h>

#include <cctype>

#include "codec/case_file.h"
#include "model/names.h"
#include "support/error.h"
#include "support/hash.h"

namespace atomcheck::results {
namespace {

constexpr std::size_t longest_stem = 48;

// Finding the same case again rewrites its file, and finding another never does.
std::uint64_t identity_of(const Result& result, const Counterexample& example) {
  const Subject& subject = example.subject;
  const Case& input = example.input;
  std::uint64_t hash = hash_bytes(
      fmt::format("{} {} {} {} {} {} {} {}", subject.name, subject.header.filename().string(),
                  subject.call, subject.type, name_of(subject.semantics.op), example.ptx_hash,
                  name_of(result.engine), name_of(input.space)));
  if (is_scenario(input)) hash = mix(mix(hash, input.blocks), input.threads_per_block);
  for (const std::uint8_t byte : input.initial) hash = mix(hash, byte);
  for (const Call& call : input.calls) {
    hash = mix(mix(mix(mix(hash, call.thread), call.index), call.operand), call.expected);
  }
  return hash;
}

void save_case(Finding& finding, const Result& result, const std::filesystem::path& folder) {
  const std::filesystem::path file =
      folder / fmt::format("{}-{}-{}-{:06x}.json", stem_of(result.subject), name_of(result.arch),
                           name_of(finding.kind),
                           identity_of(result, finding.example.value()) >> 40);
  codec::write_case(file, *finding.example);
  finding.case_file = file;
}

}  // namespace

std::string stem_of(std::string_view name) {
  std::string stem;
  for (const char letter : name.substr(0, longest_stem)) {
    if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
      stem += letter;
    } else if (!stem.empty() && stem.back() != '_') {
      stem += '_';
    }
  }
  if (stem.ends_with('_')) stem.pop_back();
  return stem.empty() ? "subject" : stem;
}

void save_cases(Report& report, const std::filesystem::path& folder, bool caveats_too) {
  if (folder.empty()) return;
  try {
    for (Result& result : report.results) {
      for (Finding& finding : result.findings) {
        const bool wanted = caveats_too || finding.fails();
        if (wanted && finding.example && finding.case_file.empty())
          save_case(finding, result, folder);
      }
    }
  } catch (const UserError& error) {
    report.errors.push_back(fmt::format("{} (--save names the folder for cases)", error.what()));
  }
}

}  // namespace atomcheck::results
