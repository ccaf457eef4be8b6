#include "compile/prebuilt.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/file.h>

#include <algorithm>
#include <map>

#include "codec/nvcc_flags.h"
#include "compile/prebuilt_file.h"
#include "model/names.h"
#include "probe/included_files.h"
#include "probe/inspection.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"

namespace atomcheck::compile {
namespace {

namespace fs = std::filesystem;

// Files are shared by many subjects, and hashed once.
class FileHashes {
 public:
  // Empty if there is no such file.
  const std::string& of(const fs::path& file) {
    const auto [known, fresh] = hashes_.try_emplace(file);
    std::error_code ignored;
    if (fresh && file.is_absolute() && fs::is_regular_file(file, ignored)) {
      known->second = hash_text(read_file(file));
    }
    return known->second;
  }

 private:
  std::map<fs::path, std::string> hashes_;
};

fs::path file_for(const fs::path& folder, const Arch& arch) {
  return folder / (name_of(arch) + ".probes");
}

// All that decides the code, less the paths that change with a move.
std::string key_of(const Subject& subject) {
  std::vector<std::string> words{
      subject.header.filename(), subject.call, subject.type,
      subject.infers_format ? "" : std::string(name_of(subject.semantics.format)),
      subject.returns_stated ? std::string(name_of(subject.semantics.returns)) : ""};
  if (!subject.setup.empty()) words.push_back("setup " + subject.setup);
  if (!subject.reference.empty()) words.push_back("reference " + subject.reference);
  if (!subject.operand_type.empty()) words.push_back("operand " + subject.operand_type);
  if (subject.scenario) words.push_back("verify " + subject.scenario->verify);
  for (const std::string& include : subject.includes) words.push_back(fs::path(include).filename());
  for (const codec::Flag& flag : codec::parse_flags(subject.flags)) {
    words.push_back(flag.option);
    if (!flag.names_path()) words.push_back(flag.value);
    if (flag.option == "-include") words.push_back(fs::path(flag.value).filename());
  }
  return hash_text(fmt::format("{}", fmt::join(words, "\n")));
}

// The folders that the subject names, the header's first. Equal keys give lists of one length.
std::vector<fs::path> anchors_of(const Subject& subject) {
  std::vector<fs::path> anchors{subject.header.parent_path()};
  for (const fs::path include : subject.includes) anchors.push_back(include.parent_path());
  for (const codec::Flag& flag : codec::parse_flags(subject.flags)) {
    if (!flag.names_path()) continue;
    anchors.push_back(flag.names_folder() ? fs::path(flag.value)
                                          : fs::path(flag.value).parent_path());
  }
  return anchors;
}

std::vector<SourceStamp> stamps_of(const Subject& subject, std::vector<std::string> files,
                                   FileHashes& hashes) {
  // A compile that fails early lists no files.
  if (files.empty() && subject.header.is_absolute()) files.push_back(subject.header);
  const std::vector<fs::path> anchors = anchors_of(subject);
  std::vector<SourceStamp> stamps;
  for (const std::string& file : files) {
    const auto nearest = std::ranges::max_element(anchors, {}, [&](const fs::path& anchor) {
      return anchor.is_absolute() && probe::is_under(file, anchor) ? anchor.native().size() : 0;
    });
    stamps.push_back({static_cast<std::uint64_t>(nearest - anchors.begin()),
                      fs::path(file).lexically_proximate(*nearest), hashes.of(file)});
  }
  return stamps;
}

// A file that is present and is not what was compiled, or nothing.
fs::path changed_file(const StoredProbe& stored, const Subject& subject, FileHashes& hashes) {
  const std::vector<fs::path> anchors = anchors_of(subject);
  for (const SourceStamp& source : stored.sources) {
    const fs::path file = (anchors.at(source.anchor) / source.path).lexically_normal();
    if (!hashes.of(file).empty() && hashes.of(file) != source.hash) return file;
  }
  return {};
}

bool covers(const std::vector<Space>& offered, const std::vector<Space>& wanted) {
  return std::ranges::all_of(wanted, [&](Space it) { return std::ranges::count(offered, it) > 0; });
}

// Headers of one name in different folders have equal keys.
const StoredProbe& best_match(const std::vector<const StoredProbe*>& candidates,
                              const Subject& subject) {
  const std::string header = subject.header;
  const auto similarity = [&](const StoredProbe* stored) {
    const auto differs = std::mismatch(header.rbegin(), header.rend(), stored->header.rbegin(),
                                       stored->header.rend());
    return std::pair(std::count(header.rbegin(), differs.first, '/'), stored->name == subject.name);
  };
  const StoredProbe* best = *std::ranges::max_element(candidates, {}, similarity);
  for (const StoredProbe* other : candidates) {
    if (similarity(other) != similarity(best)) continue;
    if (other->sources != best->sources) {
      throw UserError(fmt::format("the prebuilt probes of {} and {} both fit {}; bring its header",
                                  best->header, other->header, subject.name));
    }
    if (other->spaces.size() < best->spaces.size()) best = other;
  }
  return *best;
}

const StoredProbe& find_stored(const std::vector<StoredProbe>& all, const fs::path& folder,
                               const probe::Request& request, FileHashes& hashes) {
  const Subject& subject = request.subject;
  const std::string key = key_of(subject);
  std::vector<const StoredProbe*> candidates;
  fs::path changed;
  for (const StoredProbe& stored : all) {
    if (stored.key != key || !covers(stored.spaces, subject.spaces)) continue;
    const fs::path file = changed_file(stored, subject, hashes);
    if (file.empty()) candidates.push_back(&stored);
    if (!file.empty()) changed = file;
  }
  if (!candidates.empty()) return best_match(candidates, subject);
  const std::string problem =
      changed.empty() ? fmt::format("{} has no probe of {} for {}", folder.string(), subject.name,
                                    name_of(request.arch))
                      : fmt::format("{} differs from what the probes in {} were compiled from",
                                    changed.string(), folder.string());
  throw UserError(problem + "; compile the probes again, or drop --prebuilt");
}

probe::Probe restored(const StoredProbe& stored, Subject subject) {
  if (!stored.probe.error.empty()) return stored.probe;
  manifest::complete_types(subject, stored.probe.found_types);
  return probe::adapted_to(subject, stored.probe);
}

void add_stored(std::vector<StoredProbe>& all, StoredProbe fresh) {
  std::erase_if(all, [&](const StoredProbe& old) {
    if (old.key != fresh.key || old.header != fresh.header) return false;
    const bool outdated = old.sources != fresh.sources;
    return old.name == fresh.name && (outdated || covers(fresh.spaces, old.spaces));
  });
  all.push_back(std::move(fresh));
}

std::vector<StoredProbe>& opened(std::map<Arch, std::vector<StoredProbe>>& files,
                                 const fs::path& folder, const Arch& arch) {
  const auto [file, fresh] = files.try_emplace(arch);
  if (fresh && has_prebuilt(folder, arch))
    file->second = read_stored_probes(file_for(folder, arch));
  return file->second;
}

}  // namespace

bool has_prebuilt(const fs::path& folder, const Arch& arch) {
  std::error_code ignored;
  return fs::exists(file_for(folder, arch), ignored);
}

void store_prebuilt(const fs::path& folder, std::span<const probe::Request> requests,
                    std::span<const Compiled> results) {
  // If the folder cannot be made, writing to it says why.
  std::error_code ignored;
  fs::create_directories(folder, ignored);
  const Descriptor lock(open(folder.c_str(), O_RDONLY | O_CLOEXEC));
  if (lock.get() >= 0 && flock(lock.get(), LOCK_EX) != 0) {
    throw UserError(
        fmt::format("cannot lock {}; put it on a file system that has locks", folder.string()));
  }

  std::map<Arch, std::vector<StoredProbe>> files;
  FileHashes hashes;
  for (std::size_t index = 0; index < requests.size(); ++index) {
    const auto& [subject, arch] = requests[index];
    const Compiled& result = results[index];
    StoredProbe stored{key_of(subject),
                       subject.name,
                       subject.header,
                       subject.spaces,
                       stamps_of(subject, result.files, hashes),
                       result.probe};
    add_stored(opened(files, folder, arch), stored);
    if (!subject.infers_format || !result.probe.error.empty()) continue;
    // A saved case states the format that was found.
    Subject as_saved = subject;
    manifest::complete_types(as_saved, result.probe.found_types);
    stored.key = key_of(as_saved);
    add_stored(opened(files, folder, arch), std::move(stored));
  }
  for (const auto& [arch, probes] : files) write_stored_probes(file_for(folder, arch), probes);
}

std::vector<probe::Probe> load_prebuilt(const fs::path& folder,
                                        std::span<const probe::Request> requests) {
  std::map<Arch, std::vector<StoredProbe>> files;
  FileHashes hashes;
  std::vector<probe::Probe> probes;
  for (const probe::Request& request : requests) {
    const std::vector<StoredProbe>& all = opened(files, folder, request.arch);
    probes.push_back(restored(find_stored(all, folder, request, hashes), request.subject));
  }
  return probes;
}

}  // namespace atomcheck::compile
