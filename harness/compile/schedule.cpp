#include "compile/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>
#include <utility>

#include "compile/nvcc_command.h"
#include "model/names.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::compile {
namespace {

// A run of nvcc costs as much as about ten subjects; a large batch takes much memory.
constexpr std::size_t smallest_split = 8;
constexpr std::size_t largest_batch = 48;

// Indices of requests.
using Indices = std::vector<std::size_t>;

// An open bracket, quote or comment would spill into the next subject's lines.
bool is_self_contained(std::string_view text) {
  std::string open;
  for (const char letter : text) {
    if (const std::size_t kind = std::string_view("([{").find(letter); kind < 3)
      open += ")]}"[kind];
    if (!contains(")]}", {&letter, 1})) continue;
    if (!open.ends_with(letter)) return false;
    open.pop_back();
  }
  return open.empty() && text.find_first_of("\"'#\\") == std::string_view::npos &&
         !contains(text, "/*") && !contains(text, "//");
}

// Why the request cannot even be tried, or nothing.
std::string reason_not_to_try(const Toolchain& tools, const probe::Request& request) {
  if (!tools.targets.contains(request.arch.number)) {
    return fmt::format("nvcc {} cannot target {}; choose another with --nvcc or --arch",
                       tools.version, name_of(request.arch));
  }
  std::vector<std::string> headers = request.subject.includes;
  headers.push_back(request.subject.header);
  for (const std::string& header : headers) {
    const bool unquotable = contains(header, "\"") && contains(header, ">");
    if (unquotable || header.find_first_of("\r\n") != std::string::npos) {
      return fmt::format("no #include can name {}; move or rename it", header);
    }
    std::error_code ignored;
    if (header.starts_with('/') && !std::filesystem::exists(header, ignored)) {
      return fmt::format("the header {} does not exist; for a case from elsewhere, use --root",
                         header);
    }
  }
  try {
    nvcc_options(tools, request.subject, request.arch);
  } catch (const UserError& error) {
    return error.what();
  }
  return "";
}

// Requests that differ in their calls and targets only, for up to `largest_batch` subjects.
struct Group {
  std::size_t sources = 0;  // the same for groups with the same header and flags
  std::map<Arch, Indices> by_arch;
};

std::vector<Group> groups_of(std::span<const probe::Request> requests,
                             const std::vector<Compiled>& results) {
  using Key = std::tuple<std::filesystem::path, std::vector<std::string>, std::vector<std::string>,
                         bool, std::size_t>;
  std::map<Key, std::size_t> last_group;
  std::vector<Group> groups;
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const auto& [subject, arch] = requests[index];
    const bool shares = is_self_contained(subject.call) && is_self_contained(subject.type) &&
                        is_self_contained(subject.setup) && is_self_contained(subject.reference) &&
                        is_self_contained(subject.operand_type) &&
                        (!subject.scenario || is_self_contained(subject.scenario->verify)) &&
                        results[index].probe.error.empty();
    const auto [last, is_new] =
        last_group.try_emplace({subject.header, subject.includes, subject.flags,
                                subject.scenario.has_value(), shares ? 0 : index + 1},
                               groups.size());
    if (is_new) groups.push_back({groups.size()});
    if (groups[last->second].by_arch[arch].size() == largest_batch) {
      groups.push_back({groups[std::exchange(last->second, groups.size())].sources});
    }
    groups[last->second].by_arch[arch].push_back(index);
  }
  return groups;
}

std::vector<std::span<const std::size_t>> batches_of(const Group& group, std::size_t jobs) {
  std::vector<std::span<const std::size_t>> batches;
  for (const auto& [arch, all] : group.by_arch) {
    const std::size_t count = std::max<std::size_t>(
        1, std::min(jobs / group.by_arch.size(), all.size() / smallest_split));
    for (std::size_t part = 0; part < count; ++part) {
      const std::size_t start = all.size() * part / count;
      batches.push_back(std::span(all).subspan(start, all.size() * (part + 1) / count - start));
    }
  }
  return batches;
}

}  // namespace

void compile_all(const Toolchain& tools, unsigned jobs, Workers& workers,
                 std::span<const probe::Request> requests, probe::Purpose purpose,
                 const std::function<void(std::size_t request, Compiled)>& on_compiled) {
  std::vector<Compiled> results(requests.size());
  for (std::size_t index = 0; index < requests.size(); ++index) {
    results[index].probe.error = reason_not_to_try(tools, requests[index]);
  }
  const std::vector<Group> groups = groups_of(requests, results);

  std::mutex mutex;
  std::map<std::pair<std::size_t, Arch>, std::optional<Compiled>> bad_headers;
  const auto compile_one = [&](const Group& group, std::span<const std::size_t> indices) {
    if (!results[indices.front()].probe.error.empty()) return;
    const Arch& arch = requests[indices.front()].arch;
    std::vector<const Subject*> subjects;
    for (const std::size_t index : indices) subjects.push_back(&requests[index].subject);

    std::unique_lock lock(mutex);
    std::optional<Compiled>& bad_header = bad_headers[{group.sources, arch}];
    std::vector<Compiled> batch(subjects.size(), bad_header.value_or(Compiled()));
    if (!bad_header) {
      lock.unlock();
      batch = compile_batch(tools, subjects, arch, purpose);
      lock.lock();
      if (batch.front().header_is_bad) bad_header = batch.front();
    }
    for (std::size_t position = 0; position < batch.size(); ++position) {
      results[indices[position]] = std::move(batch[position]);
    }
  };

  workers.for_each(groups.size(), [&](std::size_t number) {
    const Group& group = groups[number];
    const auto batches = batches_of(group, jobs / groups.size());
    workers.for_each(batches.size(), [&](std::size_t task) { compile_one(group, batches[task]); });

    Indices ready;
    for (const auto& [arch, all] : group.by_arch) ready.insert(ready.end(), all.begin(), all.end());
    std::ranges::sort(ready);
    workers.for_each(ready.size(), [&](std::size_t task) {
      on_compiled(ready[task], std::move(results[ready[task]]));
    });
  });
}

}  // namespace atomcheck::compile
