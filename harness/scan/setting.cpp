#include "scan/setting.h"

#include <fmt/format.h>

#include <algorithm>

#include "codec/nvcc_flags.h"
#include "compile/prelude.h"
#include "probe/include_graph.h"
#include "support/error.h"
#include "support/text.h"

namespace atomcheck::scan {
namespace {

constexpr std::string_view missing_file_words = ": No such file or directory";

void append_new(std::vector<std::string>& list, const std::vector<std::string>& items) {
  for (const std::string& item : items) {
    if (std::ranges::count(list, item) == 0) list.push_back(item);
  }
}

bool has_standard(const std::vector<std::string>& flags) {
  return std::ranges::count(codec::parse_flags(flags), "-std", &codec::Flag::option) > 0;
}

}  // namespace

Setting::Setting(const std::filesystem::path& header, const Tree& tree,
                 const ReadingOptions& options)
    : tree_(tree),
      tools_(options.tools),
      usual_archs_(options.usual_archs),
      subject_{.header = header, .includes = options.includes} {
  std::optional<BuildFlags> built;
  if (options.commands != nullptr) built = options.commands->flags_for(header);
  if (options.commands != nullptr && !built) built = options.commands->flags_near(header);
  if (built) {
    subject_.flags = built->flags;
    subject_.archs = built->archs;
    std::erase_if(subject_.archs,
                  [&](const Arch& it) { return !tools_.targets.contains(it.number); });
  } else {
    // These only allow more, and most projects build with them.
    subject_.flags = {"--expt-relaxed-constexpr", "--extended-lambda"};
  }
  subject_.flags.insert(subject_.flags.end(), options.flags.begin(), options.flags.end());
  if (!options.archs.empty()) subject_.archs = options.archs;
  std::ranges::sort(subject_.archs);
}

std::vector<Arch> Setting::archs() const {
  return has_chosen_archs() ? subject_.archs : usual_archs_;
}

bool Setting::preprocess(const Arch& arch) {
  compiled_for_.reset();
  do {
    build_ = compile::preprocess(tools_, compile::nvcc_options(tools_, subject_, arch),
                                 probe::probe_source(subject_, {}, prelude_, {}));
  } while (add_include_root());
  return !build_.preprocessed.empty();
}

bool Setting::compile(const Arch& arch) {
  while (compiled_for_ != arch) {
    build_ = compile::build(tools_, compile::nvcc_options(tools_, subject_, arch), arch,
                            probe::probe_source(subject_, {}, prelude_, {}));
    if (!build_.ptx.empty() || (!add_include_root() && !add_to_prelude())) compiled_for_ = arch;
  }
  if (build_.ptx.empty()) return false;
  // The subjects' types are named as in this header.
  if (!files().has("stdint.h")) append_new(subject_.includes, {"cstdint"});
  return true;
}

bool Setting::settle(const Arch& arch) {
  if (compile(arch)) return true;
  if (lacks_a_file()) return false;
  const Subject plain = subject_;
  const compile::Build first_failure = build_;
  append_new(subject_.includes,
             {"cuda.h", "cuda_fp16.h", "cuda_bf16.h", "cuComplex.h", "cooperative_groups.h",
              "cassert", "cfloat", "climits", "cstdint", "cstdio", "limits", "type_traits"});
  compiled_for_.reset();
  if (compile(arch)) return true;

  subject_ = plain;
  if (!has_standard(subject_.flags)) {
    subject_.flags.insert(subject_.flags.end(), {"-std", "c++20"});
    compiled_for_.reset();
    if (compile(arch)) return true;
  }
  subject_ = plain;
  build_ = first_failure;
  return false;
}

bool Setting::settle_after_includes_of(const std::filesystem::path& includer, const Arch& arch) {
  probe::IncludeGraph graph;
  const auto is_header = [&](const auto& file) { return is_same_file(file, subject_.header); };
  const std::size_t before = subject_.includes.size();
  for (const std::string& name : std::vector(graph.names_in(includer))) {
    const std::filesystem::path beside = (includer.parent_path() / name).lexically_normal();
    const bool is_beside = std::filesystem::is_regular_file(beside);
    if (is_beside && graph.find(beside, {}, is_header)) break;
    const Subject without = subject_;
    append_new(subject_.includes, {is_beside ? beside.string() : name});
    if (!preprocess(arch)) subject_ = without;
  }
  return subject_.includes.size() > before && settle(arch);
}

probe::IncludedFiles Setting::files() const {
  return probe::included_files(build_.preprocessed, subject_);
}

std::vector<compile::Diagnostic> Setting::errors() const {
  std::vector<compile::Diagnostic> found = compile::parse_diagnostics(build_.log);
  std::erase_if(found, [](const compile::Diagnostic& it) { return !it.is_error; });
  return found;
}

std::string Setting::first_error() const {
  const std::vector<compile::Diagnostic> found = errors();
  if (found.empty()) return fmt::format("{:.300}", trim(build_.log));
  const compile::Diagnostic& error = found.front();
  if (error.file.empty()) return error.message;
  return fmt::format("{}:{}: {}", std::filesystem::path(error.file).filename().string(), error.line,
                     error.message);
}

std::optional<compile::Diagnostic> Setting::missing_file() const {
  for (compile::Diagnostic& error : errors()) {
    if (!error.message.ends_with(missing_file_words)) continue;
    error.message.resize(error.message.size() - missing_file_words.size());
    return error;
  }
  return std::nullopt;
}

bool Setting::add_include_root() {
  const std::optional<compile::Diagnostic> missing = missing_file();
  if (!missing) return false;
  std::optional<std::filesystem::path> root = tree_.root_for(missing->message, subject_.header);
  if (!root) root = tree_.root_for(missing->message, missing->file);
  if (!root || std::ranges::count(subject_.flags, root->string()) > 0) return false;
  subject_.flags.insert(subject_.flags.end(), {"-I", *root});
  return true;
}

bool Setting::add_to_prelude() {
  const probe::Prelude improved = compile::improved_prelude(prelude_, errors(), files());
  const std::size_t before = subject_.includes.size() + prelude_.renamed.size();
  append_new(subject_.includes, {improved.headers.begin(), improved.headers.end()});
  prelude_.renamed = improved.renamed;
  return subject_.includes.size() + prelude_.renamed.size() > before;
}

}  // namespace atomcheck::scan
