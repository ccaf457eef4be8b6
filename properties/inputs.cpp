#include "inputs.h"

#include <algorithm>
#include <cstdlib>

#include "manifest/manifest_file.h"
#include "model/names.h"
#include "report/terminal.h"
#include "support/error.h"
#include "support/parallel.h"

namespace atomcheck::properties {
namespace {

namespace fs = std::filesystem;

const char* bundle_folder() {
  return std::getenv("ATOMCHECK_BUNDLE");
}

}  // namespace

fs::path root() {
  return bundle_folder() != nullptr ? fs::canonical(bundle_folder()) : ATOMCHECK_SOURCE_DIR;
}

pipeline::Options options_for(engine::Engines engines) {
  pipeline::Options options{.seed = 1, .engines = engines, .jobs = available_cores()};
  if (bundle_folder() != nullptr) options.compiler.prebuilt = root() / "prebuilt";
  return options;
}

std::vector<std::string> specimen_names() {
  std::vector<std::string> names;
  for (const fs::path& file : fs::directory_iterator(root() / "properties/specimens")) {
    if (file.extension() == ".cuh") names.push_back(file.stem());
  }
  std::ranges::sort(names);
  return names;
}

std::vector<Subject> specimen(const std::string& name) {
  return manifest::read_annotated_header(root() / "properties/specimens" / (name + ".cuh"));
}

Expectation expectation_of(const Subject& subject, const Arch& arch) {
  return subject.expect_on.contains(arch) ? subject.expect_on.at(arch) : subject.expect.value();
}

const Subject& subject_of(const Result& result, const std::vector<Subject>& subjects) {
  return *std::ranges::find(subjects, result.subject, &Subject::name);
}

std::vector<std::string_view> names_in(KindSet kinds) {
  std::vector<std::string_view> names;
  for (const Kind kind : every<Kind>()) {
    if (kinds.contains(kind)) names.push_back(name_of(kind));
  }
  return names;
}

std::string text_of(const Report& report) {
  return report::terminal_text(report, {});
}

void OnGpu::SetUp() {
  try {
    capability_ = gpu::open_device(0)->info().capability;
  } catch (const UserError& error) {
    ASSERT_EQ(bundle_folder(), nullptr) << "a bundle needs a GPU, but " << error.what();
    GTEST_SKIP() << "there is no GPU: " << error.what();
  }
}

}  // namespace atomcheck::properties
