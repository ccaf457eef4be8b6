// An entry of the cache is found by the compilers, flags and source, and is used only if the
// preprocessor still gives the very text that was compiled. That takes a sixth of a compile, and
// leaves no way to miss an edit, a file that shadows another, or a new search path.
#include "compile/build.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>

#include "compile/record.h"
#include "model/names.h"
#include "probe/included_files.h"
#include "support/error.h"
#include "support/files.h"
#include "support/hash.h"
#include "support/process.h"
#include "support/text.h"

namespace atomcheck::compile {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view cache_layout = "probes-1";

// A tool that runs out of room may leave a short file and say nothing of it.
constexpr std::uintmax_t scratch_bytes_needed = 1U << 20;

// Empty if there is no place for one.
fs::path cache_folder() {
  if (const fs::path chosen = environment_value("ATOMCHECK_CACHE"); !chosen.empty()) return chosen;
  if (const fs::path shared = environment_value("XDG_CACHE_HOME"); !shared.empty()) {
    return shared / "atomcheck";
  }
  const fs::path home = environment_value("HOME");
  return home.empty() ? home : home / ".cache" / "atomcheck";
}

// Whether a tool's own words hold one of these. It indents the source lines that it quotes.
bool says_any(std::string_view output, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(lines_of(output), [&](std::string_view line) {
    if (line.starts_with(' ') && !contains(line, "what():")) return false;
    return std::ranges::any_of(phrases, [&](auto phrase) { return contains(line, phrase); });
  });
}

bool ran_out_of_memory(const Finished& tool) {
  return tool.exit_code != 0 &&
         says_any(tool.output, {"out of memory", "Out of memory", "virtual memory exhausted",
                                "Cannot allocate memory", "emory allocation failure",
                                "std::bad_alloc", "failed to map segment"});
}

// Runs a compiler, and throws for a failure that is no fault of the source.
Finished run_tool(const std::vector<std::string>& command, const fs::path& scratch) {
  Finished finished = run_process(command);
  const auto says = [&](std::string_view text) { return says_any(finished.output, {text}); };
  std::error_code unknown;
  if (says("No space left on device") || says("Disk quota exceeded") ||
      fs::space(scratch, unknown).available < scratch_bytes_needed) {
    throw UserError(fmt::format("the disk that holds {} is full; free some space or set TMPDIR",
                                scratch.parent_path().string()));
  }
  if (ran_out_of_memory(finished)) {
    throw UserError(
        fmt::format("the compiler ran out of memory; lower --jobs, or raise the memory limit\n{}",
                    trim(finished.output)));
  }
  if (says("Failed to preprocess host compiler") || says("unsupported GNU version")) {
    throw UserError(
        fmt::format("nvcc cannot use its host compiler; choose one with --ccbin, or "
                    "check the -Xcompiler flags:\n{}",
                    trim(finished.output)));
  }
  const bool explained = says("error") || says("fatal");
  if (finished.exit_code != 0 &&
      (!explained || says("died due to signal") || says("signal terminated program"))) {
    throw UserError(fmt::format("the compiler stopped with status {}; it may be out of memory\n{}",
                                finished.exit_code, trim(finished.output)));
  }
  return finished;
}

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (std::size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result.append(text.substr(0, at)).append(to);
    text.remove_prefix(at + from.size());
  }
  return result.append(text);
}

// nvcc on one source, in a folder of its own.
class NvccRun {
 public:
  NvccRun(const Toolchain& tools, const NvccOptions& options, const std::string& source)
      : command_(nvcc_command(tools, options, scratch_.path())) {
    write_file(file("probe.cu"), source);
    command_.push_back(file("probe.cu"));
  }

  Build preprocess() const {
    const Finished nvcc = run({"-E", "-o", file("probe.ii")});
    return {.preprocessed = nvcc.exit_code == 0 ? text_of("probe.ii") : "", .log = nvcc.output};
  }

  Build compile() const {
    const Finished nvcc =
        run({"-ptx", "--keep", "--keep-dir", scratch_.path(), "-o", file("probe.ptx")});
    Build result{.preprocessed = text_of("probe.cpp1.ii"), .log = nvcc.output};
    // ptxas cannot read the way that nvcc writes a quote in a file's name.
    if (nvcc.exit_code == 0) result.ptx = replaced(text_of("probe.ptx"), "\\\"", "\\042");
    return result;
  }

 private:
  std::string file(std::string_view name) const { return fs::absolute(scratch_.path() / name); }

  // Without the folder's name, which differs on every run.
  std::string text_of(std::string_view name) const {
    return replaced(probe::text_if_present(file(name)), scratch_.path().string(),
                    "/atomcheck-probe");
  }

  Finished run(std::initializer_list<std::string> arguments) const {
    std::vector<std::string> command = command_;
    command.insert(command.end(), arguments);
    return run_tool(command, scratch_.path());
  }

  TemporaryDirectory scratch_;
  std::vector<std::string> command_;
};

std::optional<Build> read_entry(const fs::path& entry, const NvccRun& nvcc) {
  std::error_code ignored;
  if (!fs::is_regular_file(entry, ignored)) return std::nullopt;
  std::vector<std::string> parts;
  try {
    parts = RecordReader(read_file(entry)).texts();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  std::string preprocessed = nvcc.preprocess().preprocessed;
  if (parts.size() != 4 || parts[0] != hash_text(preprocessed)) return std::nullopt;
  return Build{std::move(preprocessed), parts[1], parts[2], parts[3]};
}

void write_entry(const fs::path& entry, Build& result) {
  RecordWriter record;
  record.texts({hash_text(result.preprocessed), result.log, result.ptx, result.refusal});
  try {
    write_file(entry, record.sealed());
  } catch (const UserError& error) {
    result.cache_problem =
        fmt::format("the probe is not cached: {} (set ATOMCHECK_CACHE)", error.what());
  }
}

}  // namespace

Build build(const Toolchain& tools, const NvccOptions& options, const Arch& arch,
            const std::string& source) {
  const std::string key = fmt::format("{}\n{}\n{}\n{}\n{}", tools.identity, options.ccbin.string(),
                                      fmt::join(options.arguments, " "), options.response, source);
  const fs::path folder = cache_folder();
  const fs::path entry = folder.empty() ? folder : folder / cache_layout / hash_text(key);
  const NvccRun nvcc(tools, options, source);
  if (std::optional<Build> cached = read_entry(entry, nvcc)) return std::move(*cached);

  Build result = nvcc.compile();
  if (!result.ptx.empty()) result.refusal = assemble(tools, arch, result.ptx);
  const bool settled = !result.ptx.empty() || contains(result.log, "detected in the compil");
  if (settled && !result.preprocessed.empty() && !entry.empty()) write_entry(entry, result);
  return result;
}

Build preprocess(const Toolchain& tools, const NvccOptions& options, const std::string& source) {
  return NvccRun(tools, options, source).preprocess();
}

std::string assemble(const Toolchain& tools, const Arch& arch, const std::string& ptx) {
  const TemporaryDirectory scratch;
  const fs::path input = scratch.path() / "probe.ptx";
  write_file(input, ptx);
  const Finished ptxas = run_tool(
      {tools.ptxas, "-O0", "-arch=" + name_of(arch), input, "-o", scratch.path() / "cubin"},
      scratch.path());
  return ptxas.exit_code == 0 ? "" : replaced(ptxas.output, input.string(), "probe.ptx");
}

}  // namespace atomcheck::compile
