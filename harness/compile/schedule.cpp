#include "compile/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <optional>

#include "compile/nvcc_command.h"
#include "model/names.h"
#include "support/error.h"
#include "support/parallel.h"
#include "support/text.h"

namespace atomcheck::compile {
namespace {

// A run of nvcc costs as much as about ten subjects; a large batch takes much memory.
constexpr std::size_t smallest_split = 8;
constexpr std::size_t largest_batch = 48;

// Indices of requests that can share a compile.
using Group = std::vector<std::size_t>;

struct Chunk {
  std::size_t group = 0;
  std::span<const std::size_t> requests;
};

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

std::vector<Group> groups_of(std::span<const probe::Request> requests,
                             const std::vector<Compiled>& results) {
  using Key = std::tuple<std::filesystem::path, std::vector<std::string>, std::vector<std::string>,
                         Arch, std::size_t>;
  std::map<Key, Group> by_key;
  for (std::size_t index = 0; index < requests.size(); ++index) {
    if (!results[index].probe.error.empty()) continue;
    const auto& [subject, arch] = requests[index];
    const bool shares = is_self_contained(subject.call) && is_self_contained(subject.type);
    by_key[{subject.header, subject.includes, subject.flags, arch, shares ? 0 : index + 1}]
        .push_back(index);
  }
  std::vector<Group> groups;
  groups.reserve(by_key.size());
  for (auto& [key, group] : by_key) groups.push_back(std::move(group));
  return groups;
}

std::vector<Chunk> chunks_of(const std::vector<Group>& groups, unsigned jobs) {
  std::vector<Chunk> chunks;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const std::span<const std::size_t> all = groups[group];
    const std::size_t for_jobs = std::min(jobs / groups.size(), all.size() / smallest_split);
    const std::size_t count = std::max(for_jobs, (all.size() + largest_batch - 1) / largest_batch);
    for (std::size_t part = 0; part < count; ++part) {
      const std::size_t start = all.size() * part / count;
      chunks.push_back({group, all.subspan(start, all.size() * (part + 1) / count - start)});
    }
  }
  return chunks;
}

}  // namespace

std::vector<Compiled> compile_all(const Toolchain& tools, const Settings& settings,
                                  std::span<const probe::Request> requests,
                                  probe::Purpose purpose) {
  std::vector<Compiled> results(requests.size());
  std::size_t done = 0;
  for (std::size_t index = 0; index < requests.size(); ++index) {
    results[index].probe.error = reason_not_to_try(tools, requests[index]);
    if (!results[index].probe.error.empty()) ++done;
  }
  const std::vector<Group> groups = groups_of(requests, results);
  const std::vector<Chunk> chunks = chunks_of(groups, settings.jobs);

  std::mutex mutex;
  std::vector<std::optional<Compiled>> bad_headers(groups.size());
  parallel_for(chunks.size(), settings.jobs, [&](std::size_t task) {
    const Chunk& chunk = chunks[task];
    std::vector<const Subject*> subjects;
    for (const std::size_t index : chunk.requests) subjects.push_back(&requests[index].subject);

    std::unique_lock lock(mutex);
    std::optional<Compiled>& bad_header = bad_headers[chunk.group];
    std::vector<Compiled> batch(subjects.size(), bad_header.value_or(Compiled()));
    if (!bad_header) {
      lock.unlock();
      batch = compile_batch(tools, subjects, requests[chunk.requests.front()].arch, purpose);
      lock.lock();
      if (batch.front().header_is_bad) bad_header = batch.front();
    }
    for (std::size_t position = 0; position < batch.size(); ++position) {
      results[chunk.requests[position]] = std::move(batch[position]);
    }
    done += batch.size();
    if (settings.on_progress) settings.on_progress(done, requests.size());
  });
  return results;
}

}  // namespace atomcheck::compile
